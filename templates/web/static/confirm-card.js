// One answer's form on the confirm page: its boxes and bubbles, how they are understood, and whether it has been seen.
import { post } from "./requests.js";

const GLANCE = 150; // milliseconds on screen before a key counts, so that a bounce or a double tap confirms nothing
const PAUSE = 120; // milliseconds without typing before the text is read
const isTouch = matchMedia("(pointer: coarse)").matches;
export const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Card {
  // An element that is made this way starts to load its picture at once.
  static from = (html) => new Card(document.createRange().createContextualFragment(html).firstElementChild);

  constructor(form) {
    this.form = form;
    [this.place, this.label] = [form.dataset.place, form.dataset.label];
    this.address = form.getAttribute("action");
    this.boxes = [...form.querySelectorAll(".entries input, textarea")];
    this.picture = form.querySelector(".crop img");
    this.understood = form.querySelector(".understood");
    this.isConfirmed = "confirmed" in form.dataset;
    this.readFor = this.text;
    form.addEventListener("input", ({ target }) => {
      if (target.type === "checkbox" && target.checked) this.#untickRivals(target);
      this.refuse("");
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.read(), PAUSE);
    });
    form.querySelector(".whole").addEventListener("toggle", () => this.#centreBox());
  }

  get entries() {
    return [...new FormData(this.form)].filter(([name]) => name.startsWith("entry")).map(([, value]) => value.trim());
  }

  get text() {
    return JSON.stringify(this.entries);
  }

  get isUnreadable() {
    return this.readFor === this.text && this.understood.matches(".unread");
  }

  // Call this once it is in the page.
  async present() {
    const showing = (this.showing = {});
    this.isSeen = false;
    this.focus();
    if (this.picture.complete && !this.picture.naturalWidth) this.picture.src = this.picture.getAttribute("src");
    try {
      await this.picture.decode();
    } catch {
      this.refuse("The picture has not loaded, so this answer cannot be confirmed yet. Trying again…");
      await wait(2000);
      if (this.form.isConnected && showing === this.showing) this.present();
      return;
    }
    if (this.form.querySelector(".refusal").textContent.startsWith("The picture")) this.refuse("");
    await new Promise(requestAnimationFrame); // which never comes in a hidden tab
    if (this.picture.getBoundingClientRect().top < 0 || this.form.getBoundingClientRect().bottom > innerHeight) {
      this.form.scrollIntoView({ block: this.form.offsetHeight > innerHeight - 128 ? "start" : "nearest" });
    }
    await wait(GLANCE);
    if (showing === this.showing) this.isSeen = true;
  }

  get isSeen() {
    return "seen" in this.form.dataset;
  }

  set isSeen(isSeen) {
    this.form.toggleAttribute("data-seen", isSeen);
  }

  focus() {
    const [box] = this.boxes;
    // A phone's keyboard would hide the picture, so it comes up only where there is something to type.
    if (box && isTouch && (box.value || this.form.dataset.doubt !== "unread")) return;
    const row = this.form.querySelector(".bubbles");
    (box ?? row.querySelector(":checked") ?? row.querySelector("input")).focus({ preventScroll: true });
    box?.select();
  }

  refuse(why) {
    this.form.querySelector(".refusal").textContent = why;
  }

  // Shows how the marker will take the text. Without a connection it shows nothing, and the save is checked instead.
  async read() {
    const { text } = this;
    clearTimeout(this.timer);
    if (text === this.readFor) return;
    let reading = null;
    try {
      const body = new URLSearchParams(new FormData(this.form));
      const reply = await post(`${this.address.split("?")[0]}/reading`, { body, seconds: 10 });
      if (reply.response.ok) reading = JSON.parse(reply.text);
    } catch {}
    if (text !== this.text) return;
    this.readFor = reading && text;
    this.understood.textContent = reading?.read_as ? `Understood as ${reading.read_as}` : (reading?.error ?? "");
    this.understood.classList.toggle("unread", Boolean(reading?.error));
  }

  // Goes to the next box after the one in focus, if that is empty and this one is not.
  goToEmptyBox() {
    const here = this.boxes.indexOf(document.activeElement);
    const next = this.boxes[here + 1];
    if (here < 0 || !next || next.value.trim() || !this.boxes[here].value.trim()) return false;
    next.focus();
    return true;
  }

  // Chooses the bubble that a key names, in the row that has the focus, and goes on to the next row.
  choose(key) {
    const rows = [...this.form.querySelectorAll(".bubbles")];
    const row = rows.find((each) => each.contains(document.activeElement)) ?? rows[0];
    const bubble = [...(row?.querySelectorAll("input") ?? [])].find((each) => each.dataset.keys.split(" ").includes(key));
    if (!bubble) return false;
    bubble.click();
    const next = rows[rows.indexOf(row) + 1];
    (next ? (next.querySelector(":checked") ?? next.querySelector("input")) : bubble).focus();
    return true;
  }

  #untickRivals(ticked) {
    for (const other of this.form.querySelectorAll(".bubbles input")) {
      if ((other.value === "{}") !== (ticked.value === "{}")) other.checked = false;
    }
  }

  #centreBox() {
    const view = this.form.querySelector(".whole > div");
    const [box, frame] = [view.querySelector("rect"), view].map((each) => each.getBoundingClientRect());
    view.scrollTop += box.top + box.height / 2 - frame.top - frame.height / 2;
  }
}
