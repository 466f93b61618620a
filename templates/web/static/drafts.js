// Keeps a form's typed work in the browser, and the same in every tab that shows it.
//
// A draft is a list of [name, value]. Names with a colon are answers; the others are the form's hidden state.
// An edit writes only its own part, so a tab that is behind cannot erase another's work.
// A control that is set from a draft gets "input" and "change" events, for which `isFromDraft` is true.
//
// The form gets "restored", with the draft as its detail, after a load and after another tab's change.
// A draft from before the newest attempt is set aside: the form gets "outdated", whose detail brings it back.
// Send the form "keep" to save its hidden state, or "forget" to drop the draft.
import { load, save } from "./storage.js";

const FROM_DRAFT = "draft";
export const isFromDraft = (event) => event.detail === FROM_DRAFT;
export const isAnswer = ([name]) => name.includes(":");
export const partOf = ([name]) => name.slice(name.indexOf(":") + 1);
const isTicked = (control) => control.type === "radio" || control.type === "checkbox";
const attemptsBefore = (draft) => Number(new URLSearchParams(draft).get("after"));
const answersIn = (draft) => JSON.stringify(draft.filter(isAnswer).map(([name, value]) => [name, value.trim()]).sort());

export function loadDraft(key) {
  const draft = load(key, []);
  return Array.isArray(draft) ? draft : [];
}

export function keepDraft(form) {
  const [key, olderKey] = [`work:${form.dataset.store}`, `older:${form.dataset.store}`];
  const onPage = () => [...new FormData(form)].filter(([, value]) => typeof value === "string" && value);
  const tell = (name, detail) => form.dispatchEvent(new CustomEvent(name, { detail }));
  let known = "[]"; // the stored draft, as of when this page last matched it
  let isFilling = false;

  function keep(part) {
    if (isFilling) return;
    const stored = loadDraft(key);
    const isBehind = stored.length && JSON.stringify(stored) !== known;
    const isEdited = (entry) => isAnswer(entry) && partOf(entry) === part;
    const draft = isBehind ? [...stored.filter((entry) => !isEdited(entry)), ...onPage().filter(isEdited)] : onPage();
    save(key, draft);
    if (isBehind) fill(draft);
    known = JSON.stringify(loadDraft(key));
  }

  function fill(draft) {
    const values = new URLSearchParams(draft);
    const changed = [...form.querySelectorAll("[data-part] :is(input, textarea, select)[name]")].filter((control) => {
      const [property, wanted] = isTicked(control)
        ? ["checked", values.getAll(control.name).includes(control.value)]
        : ["value", values.get(control.name) ?? ""];
      if (control[property] === wanted) return false;
      control[property] = wanted;
      return true;
    });
    isFilling = true;
    for (const control of changed) {
      for (const name of ["input", "change"]) control.dispatchEvent(new CustomEvent(name, { bubbles: true, detail: FROM_DRAFT }));
    }
    isFilling = false;
    tell("restored", values);
  }

  function catchUp() {
    const stored = loadDraft(key);
    if (JSON.stringify(stored) === known) return;
    known = JSON.stringify(stored);
    if (stored.length) fill(stored);
  }

  function open() {
    const stored = loadDraft(key);
    if (stored.length && attemptsBefore(stored) < attemptsBefore(onPage())) {
      if (answersIn(stored) !== answersIn(onPage())) save(olderKey, stored);
      save(key, null);
    }
    catchUp();
    // A page that was asleep, or behind the Back button, hears of no changes meanwhile.
    for (const name of ["storage", "pageshow", "visibilitychange"]) addEventListener(name, catchUp);
    const older = loadDraft(olderKey);
    if (!older.length) return;
    tell("outdated", () => {
      fill(older);
      keep();
      save(olderKey, null);
    });
  }

  form.addEventListener("input", ({ target }) => target.closest("[data-part]") && keep(target.closest("[data-part]").dataset.part));
  form.addEventListener("keep", () => keep());
  form.addEventListener("forget", () => [key, olderKey].forEach((each) => save(each, null)));
  // Later, so that the page's other scripts are listening.
  addEventListener("DOMContentLoaded", open);
}
