// The answer form: shows how each field is read, and keeps typed work over a reload. See form.html.
// The form gets a "restored" event once kept work is back in it. Send it "keep" to save it, or "forget" to drop it.
// Work kept from before the newest attempt is not put back: the form gets "outdated", whose detail is a function that does.
import { load, save } from "./storage.js";

const PAUSE = 250; // milliseconds without typing before a field is read
const isTicked = (control) => control.type === "radio" || control.type === "checkbox";

function showReadings(form) {
  const timers = new Map();

  async function read(control) {
    const text = control.value;
    let reading = {};
    if (text.trim()) {
      const part = control.closest("[data-part]").dataset.part;
      const body = JSON.stringify({ ...JSON.parse(form.dataset.readWith ?? "{}"), part, text });
      try {
        const response = await fetch(form.dataset.read, { method: "POST", headers: { "Content-Type": "application/json" }, body });
        if (response.ok) reading = await response.json();
      } catch {
        // With no connection, show no reading rather than an old one.
      }
    }
    if (control.value !== text) return;
    const shown = control.parentElement.querySelector(".reading");
    shown.textContent = reading.read_as ? `Read as ${reading.read_as}` : (reading.error ?? "");
    shown.classList.toggle("unread", Boolean(reading.error));
  }

  form.addEventListener("input", ({ target }) => {
    if (!target.matches(".typed")) return;
    target.parentElement.querySelector(".reading").setAttribute("aria-live", "polite");
    clearTimeout(timers.get(target));
    timers.set(target, setTimeout(read, PAUSE, target));
  });
  form.addEventListener("restored", () => form.querySelectorAll(".typed").forEach(read));
}

function keepWork(form) {
  const key = `work:${form.dataset.store}`;
  const keep = () => save(key, [...new FormData(form)].filter(([, value]) => typeof value === "string" && value));
  form.addEventListener("input", keep);
  form.addEventListener("keep", keep);
  form.addEventListener("forget", () => save(key, null));

  const kept = load(key, []);
  if (!Array.isArray(kept) || !kept.length) return;
  const values = new URLSearchParams(kept);
  const tell = (name, detail) => form.dispatchEvent(new CustomEvent(name, { detail }));
  function restore() {
    for (const control of form.querySelectorAll("[data-part] :is(input, textarea)")) {
      if (isTicked(control)) control.checked = values.getAll(control.name).includes(control.value);
      else control.value = values.get(control.name) ?? "";
    }
    tell("restored", values);
  }
  const isOutdated = Number(values.get("after")) < Number(new FormData(form).get("after"));
  // Later, so that the page's other scripts are listening.
  addEventListener("DOMContentLoaded", () => (isOutdated ? tell("outdated", restore) : restore()));
}

function tidyOnInput({ target, currentTarget: form }) {
  const field = target.closest("[data-part]");
  if (!field) return;
  if (target.type === "checkbox" && target.checked) {
    for (const other of field.querySelectorAll("input")) {
      if ((other.value === "{}") !== (target.value === "{}")) other.checked = false;
    }
  }
  // A verdict was for the answer as it stood.
  for (const mark of form.querySelectorAll("[data-mark]")) {
    if (mark.dataset.mark === field.dataset.part) mark.replaceChildren();
  }
}

// Whatever scrolls must be reachable by keyboard.
function reachScrollers() {
  const boxes = ".statement, .table, .displayed, .lines, .result span, .prompt > span, .lettered > span, .options span";
  for (const box of document.querySelectorAll(boxes)) {
    const scrolls = box.scrollWidth > box.clientWidth + 1 || (box.matches(".statement") && box.scrollHeight > box.clientHeight + 1);
    if (scrolls) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}

for (const form of document.querySelectorAll("form[data-read], form[data-store]")) {
  form.addEventListener("input", tidyOnInput, { capture: true });
  if (form.dataset.read) showReadings(form);
  if (form.dataset.store) keepWork(form);
}
new ResizeObserver(reachScrollers).observe(document.body);
