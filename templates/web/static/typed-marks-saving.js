// Saves the grid's cells. Until the server has a mark, it is kept in the browser, and comes back with the page.
import { load, save } from "./storage.js";

const RETRY_MS = 5000;
const PATIENCE_MS = 20000;
const cellOf = (input) => input.name.slice("mark-".length);
const noteOf = (input) => document.getElementById(`note-${cellOf(input)}`);
const wasOf = (input) => input.nextElementSibling;
const isChanged = (input) => input.value.trim() !== wasOf(input).value;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function showTotal(row) {
  const texts = [...row.querySelectorAll("[data-problem]")].map((input) => input.value.trim() || input.placeholder);
  const marks = texts.filter(Boolean).map((text) => Number(text.replace(",", ".")));
  const total = marks.reduce((sum, mark) => sum + mark, 0);
  const isKnown = marks.length && Number.isFinite(total) && !row.querySelector("[aria-invalid]");
  row.querySelector("[data-total]").textContent = isKnown ? Math.round(total * 100) / 100 : "–";
}

export class Saver {
  constructor(form) {
    this.form = form;
    this.store = form.querySelector("[data-store]").dataset.store;
    this.inputs = [...form.querySelectorAll("[data-problem]")];
    this.clashes = new Set(); // a colleague's mark is there, and the typist has yet to choose
    this.keeping = new Set(); // typed marks to keep, although the answers earn something else
    this.trouble = "";
    this.queue = Promise.resolve();
    const drafts = load(this.store, {});
    for (const input of this.inputs) {
      const draft = drafts[cellOf(input)];
      if (noteOf(input).querySelector("[type=checkbox]")) this.#showDispute(input);
      if (draft && !input.ariaInvalid) [input.value, wasOf(input).value] = draft;
      if (draft) this.edited(input);
    }
    if (this.inputs.some(isChanged)) this.send();
  }

  get unsaved() {
    return this.inputs.filter(isChanged);
  }

  edited(input) {
    if (!this.clashes.has(input) && input.ariaInvalid) this.#note(input);
    this.#remember(input);
    showTotal(input.closest("tbody"));
    this.#showStatus();
  }

  // One request at a time, so that each starts from what the last one saved.
  send(except) {
    this.queue = this.queue.then(() => this.#sendNow(except));
    return this.queue;
  }

  async #sendNow(except) {
    const isReady = (input) => isChanged(input) && !input.ariaInvalid && !except?.contains(input);
    const sent = new Map(this.inputs.filter((each) => isReady(each) || this.keeping.has(each)).map((each) => [each, each.value.trim()]));
    if (!sent.size) return;
    const body = new URLSearchParams({ form_key: this.form.elements.form_key.value });
    for (const [input, text] of sent) {
      const work = input.closest("tbody").querySelector("[name^=work-]");
      body.set(work.name, work.value);
      body.set(input.name, text);
      body.set(wasOf(input).name, wasOf(input).value);
      if (this.keeping.has(input)) body.set(`keep-${cellOf(input)}`, "on");
    }
    clearTimeout(this.retry);
    try {
      const options = { method: "POST", body, headers: { Accept: "application/json" }, signal: AbortSignal.timeout(PATIENCE_MS) };
      const reply = await fetch(this.form.action, options);
      if (!reply.ok) throw reply;
      this.#take(await reply.json(), sent);
      this.trouble = "";
    } catch (error) {
      const advice = error.status === 403 ? "Reload the page, and sign in if it asks." : "Trying again.";
      this.trouble = `Not saved yet, but kept in this browser. ${advice}`;
      if (error.status !== 403) this.retry = setTimeout(() => this.send(), RETRY_MS);
    }
    this.#showStatus();
  }

  #take({ rows, progress }, sent) {
    document.getElementById("marked").textContent = progress;
    for (const [person, { cells, work, state }] of Object.entries(rows)) {
      const row = this.form.querySelector(`[data-person="${person}"]`);
      row.querySelector("[name^=work-]").value = work;
      Object.assign(row.querySelector("[data-state]"), { className: `badge ${state[0]}`, textContent: state[1] });
      for (const input of row.querySelectorAll("[data-problem]")) this.#takeCell(input, cells[input.dataset.problem], sent.get(input));
      showTotal(row);
    }
    const gone = [...sent.keys()].filter((input) => !(input.closest("tbody").dataset.person in rows));
    for (const input of gone) this.#note(input, "fault", "This student is no longer in the class.");
  }

  #takeCell(input, { saved, parts, disputed, fault, clash }, sentText) {
    const wasSent = sentText !== undefined;
    input.placeholder = parts;
    if (wasSent) this.keeping.delete(input);
    if (clash) return this.#showClash(input, saved, fault);
    if (fault) return input.value.trim() === sentText && this.#note(input, "fault", `Problem ${input.dataset.problem} was not saved. ${fault}`);
    // A cell that is being typed in keeps what it started from, so a colleague's change to it is still found.
    if (!wasSent && (isChanged(input) || input.ariaInvalid || input === document.activeElement)) return;
    const isAsSent = input.value.trim() === (sentText ?? wasOf(input).value);
    if (isAsSent && input !== document.activeElement) input.value = saved; // "1." may be on its way to "1.5"
    wasOf(input).value = saved;
    this.#remember(input);
    if (disputed) this.#showDispute(input);
    else this.#note(input);
  }

  #showClash(input, theirs, fault) {
    const settle = (text) => () => {
      this.clashes.delete(input);
      [input.value, wasOf(input).value] = [text ?? input.value, theirs];
      this.edited(input);
      input.focus();
      this.send();
    };
    this.clashes.add(input);
    const text = `Problem ${input.dataset.problem} was not saved. ${fault}`;
    this.#note(input, "fault", text, { "Keep theirs": settle(theirs), "Replace it with mine": settle() });
  }

  #showDispute(input) {
    const keep = () => this.keeping.add(input) && this.send();
    const clear = () => {
      input.value = "";
      this.edited(input);
      this.send();
    };
    const text = `Problem ${input.dataset.problem}: the answers now earn ${input.placeholder}, but the typed mark counts.`;
    this.#note(input, "dispute", text, { "Keep the typed mark": keep, "Count the answers": clear });
  }

  #note(input, kind = "", text = "", choices = {}) {
    const buttons = Object.entries(choices).map(([textContent, onclick]) =>
      Object.assign(document.createElement("button"), { type: "button", className: "quiet", textContent, onclick }));
    Object.assign(noteOf(input), { className: kind, hidden: !kind }).replaceChildren(text, ...buttons);
    input.ariaInvalid = kind === "fault" ? "true" : null;
  }

  #remember(input) {
    const drafts = load(this.store, {}); // another tab may have added to them
    if (isChanged(input)) drafts[cellOf(input)] = [input.value, wasOf(input).value];
    else delete drafts[cellOf(input)];
    save(this.store, Object.keys(drafts).length ? drafts : null);
    input.classList.toggle("unsaved", isChanged(input));
  }

  #showStatus() {
    const faults = this.inputs.filter((input) => input.ariaInvalid);
    const waiting = this.unsaved.length;
    const failure = this.trouble || (faults.length ? `${counted(faults.length, "mark")} not saved: see ${faults[0].ariaLabel}.` : "");
    const status = document.getElementById("saving");
    status.textContent = failure || (waiting ? "Saved when you leave the row" : "All marks are saved");
    status.classList.toggle("failed", Boolean(failure));
  }
}
