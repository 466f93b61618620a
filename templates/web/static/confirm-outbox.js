// The confirm page's requests, sent one at a time and in order. One that does not get through is kept, and tried again.
import { post } from "./requests.js";

const SECONDS = 20;
const ANSWERED = [200, 404, 409, 422]; // anything else says nothing about the answer itself

export class Outbox {
  waiting = [];
  trouble = "";
  #key;
  #wake = () => {};

  // `home` is a page with a form, and `changed` is called whenever `waiting` or `trouble` may have.
  constructor(home, key, changed) {
    Object.assign(this, { home, changed });
    this.#key = key;
    addEventListener("online", () => this.tryNow());
  }

  // A request has an `address`, `fields()` to give its form when its turn comes, and `answered(status, reply)`.
  add(request) {
    if (this.waiting.push(request) === 1) this.#sendAll();
    this.changed();
  }

  // Forgets the requests that match, but for the one that is on its way.
  drop(matches) {
    this.waiting = this.waiting.filter((each, place) => !place || !matches(each));
  }

  tryNow() {
    this.#wake();
  }

  form(fields) {
    return new URLSearchParams([["form_key", this.#key], ...fields]);
  }

  async #sendAll() {
    for (let failures = 0; this.waiting.length; this.changed()) {
      const [request] = this.waiting;
      const answer = await this.#send(request);
      if (answer) {
        failures = 0;
        request.answered(...answer);
        this.waiting.shift();
      } else {
        this.changed();
        await new Promise((resolve) => {
          this.#wake = resolve;
          setTimeout(resolve, 1000 * Math.min(2 ** failures++, 10));
        });
      }
    }
  }

  async #send({ address, fields }) {
    try {
      const options = { body: this.form(fields()), headers: { Accept: "application/json" }, seconds: SECONDS };
      const { response, text } = await post(address, options);
      if (ANSWERED.includes(response.status)) {
        const reply = JSON.parse(text);
        this.trouble = "";
        return [response.status, reply];
      }
      this.trouble = "The server could not take the request.";
      if (response.status === 403) await this.#renewKey();
    } catch {
      this.trouble = "The server cannot be reached.";
    }
    return null;
  }

  // Signing in again gives the forms a new key.
  async #renewKey() {
    this.trouble = "You were signed out. Sign in from another tab.";
    const response = await fetch(this.home, { signal: AbortSignal.timeout(SECONDS * 1000) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    this.#key = page.querySelector(".account [name=form_key]")?.value ?? this.#key;
  }
}
