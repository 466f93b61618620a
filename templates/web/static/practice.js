// Checks, hints and solutions without leaving the page, and the record of what was solved.
import { load, save } from "./storage.js";

const PROBLEMS_KEPT = 100;
const form = document.getElementById("work");
const { store: variant, topic, toMaster } = form.dataset;
const byId = (id) => document.getElementById(id);
const answerTo = (part, values) => JSON.stringify([...values].filter(([name]) => name.slice(name.indexOf(":") + 1) === part && name.includes(":")));
let queue = Promise.resolve();
let lastField = null;

// One request at a time, since each builds on the hidden fields that the last one left.
function act(action, kept) {
  queue = queue.then(() => send(action, kept));
}

async function send(action, kept) {
  const body = new URLSearchParams(new FormData(form));
  for (const [name, value] of kept ?? []) if (!name.includes(":")) body.append(name, value);
  body.set("do", action);
  const focusedAtStart = document.activeElement;
  form.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(location.pathname, { method: "POST", body });
    if (!response.ok) throw new RangeError((await response.json()).detail);
    show(new DOMParser().parseFromString(await response.text(), "text/html"), body, action, focusedAtStart);
    byId("trouble").textContent = "";
  } catch (error) {
    const reason = error instanceof RangeError ? error.message : "The server did not answer. Try again in a moment.";
    byId("trouble").textContent = `${reason} Your answers are still here.`;
  } finally {
    form.removeAttribute("aria-busy");
  }
}

function show(page, sent, action, focusedAtStart) {
  const focused = document.activeElement;
  for (const fresh of page.querySelectorAll("[data-live], [data-mark][id]")) {
    const old = byId(fresh.id);
    if (!old.isEqualNode(fresh)) old.replaceWith(document.importNode(fresh, true));
  }
  const now = new URLSearchParams(new FormData(form));
  for (const { dataset } of form.querySelectorAll("[data-part]")) {
    if (answerTo(dataset.part, now) !== answerTo(dataset.part, sent)) uncheck(dataset.part);
  }
  if (action) byId("said").textContent = page.getElementById("said").textContent || form.querySelector(".tally").textContent;
  // Someone who has moved on while the solution loaded keeps their place.
  if (action === "solution" && focused === focusedAtStart) {
    byId("solution").focus({ preventScroll: true });
    byId("solution").scrollIntoView();
  } else if (!focused.isConnected) {
    byId(focused.dataset.opens ?? focused.id)?.focus();
  }
  form.dispatchEvent(new Event("keep"));
  record();
}

function uncheck(part) {
  for (const flag of form.querySelectorAll("[name=checked]")) if (flag.value === part) flag.remove();
  for (const mark of form.querySelectorAll("[data-mark]")) if (mark.dataset.mark === part) mark.replaceChildren();
  byId("summary").removeAttribute("data-solved");
  form.querySelector(".tally").textContent = "Check a step at a time, or all at once.";
}

function remember(done) {
  const recent = load("recent", []).filter((each) => each.variant !== variant);
  recent.unshift({ variant, title: document.querySelector("h1").textContent, done });
  for (const old of recent.splice(PROBLEMS_KEPT)) save(`work:${old.variant}`, null);
  save("recent", recent);
}

function record() {
  const { solved, helped } = byId("summary").dataset;
  const progress = load("solved", {});
  const mine = (progress[topic] ??= []);
  if (solved !== undefined && helped === undefined && !mine.includes(variant)) {
    mine.push(variant);
    save("solved", progress);
  }
  const left = toMaster - mine.length;
  let words = left > 0 ? `${left} more like this and the topic is mastered.` : "You have mastered this topic.";
  if (!mine.includes(variant) && left > 0) words = "You saw the working for this one. Do another on your own to make it count.";
  byId("mastery").textContent = solved === undefined ? "" : words;
  remember(solved !== undefined);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { value } = event.submitter;
  // In a table, the hint is for the cell that the student was in, unless that one is right.
  const isStuck = lastField && value.startsWith("hint ") && event.submitter.closest(".group").contains(lastField) && !lastField.querySelector(".correct");
  act(isStuck ? `hint ${lastField.dataset.label}` : value);
});
form.addEventListener("focusin", ({ target }) => {
  const field = target.closest("[data-part]");
  // Tabbing through empty cells to reach the button chooses none of them.
  if (field && target.value) lastField = field;
});
form.addEventListener("pointerdown", ({ target }) => (lastField = target.closest("[data-part]") ?? lastField));
form.addEventListener("keydown", (event) => {
  const field = event.target.closest("[data-part]");
  if (event.key !== "Enter" || event.isComposing || event.shiftKey || !field) return;
  event.preventDefault();
  act(event.ctrlKey || event.metaKey ? "check" : `check ${field.dataset.label}`);
});
form.addEventListener("input", ({ target }) => {
  lastField = target.closest("[data-part]");
  uncheck(lastField.dataset.part);
  remember(false);
}, { capture: true });
form.addEventListener("restored", ({ detail }) => act("", detail));

// On a narrow screen the data scrolls out of sight, so it can be called up over the answers.
const statement = document.querySelector(".statement");
const dialog = document.querySelector("dialog");
new IntersectionObserver((seen) => (byId("peek").hidden = seen.at(-1).isIntersecting), { rootMargin: "-30% 0px 0px" }).observe(statement);
byId("peek").addEventListener("click", () => {
  if (!dialog.querySelector(".prose")) dialog.prepend(statement.firstElementChild.cloneNode(true));
  dialog.showModal();
  dialog.scrollTop = 0;
});
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

const share = byId("share");
share.hidden = false;
share.addEventListener("click", async () => {
  const link = location.origin + location.pathname;
  try {
    await navigator.clipboard.writeText(link);
    share.textContent = byId("said").textContent = "Link copied";
    setTimeout(() => (share.textContent = "Copy link"), 2000);
  } catch {
    prompt("Copy this link:", link); // the clipboard needs HTTPS
  }
});
