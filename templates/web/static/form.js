// The answer form: shows how each field is read, and keeps typed work as drafts.js describes. See form.html.
import { isFromDraft, keepDraft } from "./drafts.js";
import { fitToScreen } from "./overflow.js";
import { post } from "./requests.js";

const PAUSE = 250; // milliseconds without typing before a field is read
const SECONDS_TO_READ = 10;
const WRITTEN = ".typed:not(select)"; // a pick from a menu needs no reading
const partOf = (control) => control.closest("[data-part]").dataset.part;
// Words such as "unchanged" stand for an earlier answer, so their reading depends on it.
const mayRepeat = (control) => /^[^\d[]/.test(control.value.trim());

function showReadings(form) {
  const timers = new Map();
  const sameProblem = (control) => [...(control.closest(".problem") ?? form).querySelectorAll(WRITTEN)];

  function question(control) {
    const others = mayRepeat(control) ? sameProblem(control).filter((each) => each !== control && each.value) : [];
    const answers = Object.fromEntries(others.map((each) => [partOf(each), each.value]));
    return JSON.stringify({ ...JSON.parse(form.dataset.readWith ?? "{}"), part: partOf(control), text: control.value, answers });
  }

  async function read(control) {
    const [body, timer] = [question(control), timers.get(control)];
    let reading = {};
    if (control.value.trim()) {
      try {
        const { response, text } = await post(form.dataset.read, { body, seconds: SECONDS_TO_READ, headers: { "Content-Type": "application/json" } });
        if (response.ok) reading = JSON.parse(text);
      } catch {
        // With no connection, show no reading rather than an old one.
      }
    }
    if (timers.get(control) !== timer) return; // a newer reading is on its way
    const shown = control.parentElement.querySelector(".reading");
    shown.textContent = reading.read_as ? `Read as ${reading.read_as}` : (reading.error ?? "");
    shown.classList.toggle("unread", Boolean(reading.error));
  }

  form.addEventListener("input", (event) => {
    const { target } = event;
    if (!target.matches(WRITTEN)) return;
    if (!isFromDraft(event)) target.parentElement.querySelector(".reading").setAttribute("aria-live", "polite");
    const controls = sameProblem(target);
    for (const control of [target, ...controls.slice(controls.indexOf(target) + 1).filter(mayRepeat)]) {
      clearTimeout(timers.get(control));
      timers.set(control, setTimeout(read, PAUSE, control));
    }
  });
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

for (const form of document.querySelectorAll("form[data-read], form[data-store]")) {
  form.addEventListener("input", tidyOnInput, { capture: true });
  if (form.dataset.read) showReadings(form);
  if (form.dataset.store) keepDraft(form);
}
// In the next frame, since folding a table changes the size that is being observed.
new ResizeObserver(() => requestAnimationFrame(fitToScreen)).observe(document.body);
fitToScreen();
