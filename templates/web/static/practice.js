// Checks, hints and solutions without leaving the page, and the record of what was solved.
import { isAnswer, isFromDraft, loadDraft, partOf } from "./drafts.js";
import { fitToScreen } from "./overflow.js";
import { post } from "./requests.js";
import { load, save } from "./storage.js";

const PROBLEMS_KEPT = 100;
const SECONDS_TO_ANSWER = 15;
const NOTICED = 700; // milliseconds of waiting before the page says that it is
const WAITING = { check: "Checking…", hint: "Fetching the hint…" };
const form = document.getElementById("work");
const { store: variant, topic, toMaster } = form.dataset;
const byId = (id) => document.getElementById(id);
const answerTo = (part, values) => JSON.stringify([...values].filter((entry) => isAnswer(entry) && partOf(entry) === part));
const stateIn = (values) => [...values].filter((entry) => !isAnswer(entry));
const waiting = []; // what has been asked for and not yet shown; "" only brings the page up to date
let isSending = false;
let lastField = null;

// One request at a time, since each builds on the hidden fields that the last one left.
async function act(...actions) {
  waiting.push(...actions.filter((action) => !waiting.includes(action, 1))); // the first has been sent already
  if (isSending) return;
  isSending = true;
  form.ariaBusy = "true";
  byId("trouble").hidden = true;
  const notice = setTimeout(() => (byId("waiting").textContent = WAITING[waiting[0].split(" ")[0]] ?? "Loading…"), NOTICED);
  try {
    for (; waiting.length; waiting.shift()) await send(waiting[0]);
  } catch (error) {
    const reason = error instanceof RangeError ? error.message : "The server did not answer.";
    const unsent = waiting.splice(0);
    byId("retry").onclick = () => act(...unsent);
    byId("trouble").hidden = false;
    byId("trouble").firstElementChild.textContent = `${reason} Your answers are still here.`;
  } finally {
    clearTimeout(notice);
    byId("waiting").textContent = "";
    form.ariaBusy = null;
    isSending = false;
  }
}

async function send(action) {
  const body = new URLSearchParams(new FormData(form));
  if (!action) for (const [name, value] of stateIn(loadDraft(`work:${variant}`))) body.append(name, value);
  body.set("do", action);
  const focusedAtStart = document.activeElement;
  const { response, text } = await post(location.pathname, { body, seconds: SECONDS_TO_ANSWER });
  if (!response.ok) throw new RangeError(JSON.parse(text).detail);
  show(new DOMParser().parseFromString(text, "text/html"), body, action, focusedAtStart);
}

// What was checked, hinted or shown before a reload, or in another tab. It is kept even if the server is out of reach.
function adopt({ detail: draft }) {
  const state = stateIn(draft);
  if (String(state.toSorted()) === String(stateIn(new FormData(form)).sort())) return;
  for (const flag of byId("summary").querySelectorAll("input")) flag.remove();
  byId("summary").prepend(...state.map(([name, value]) => Object.assign(document.createElement("input"), { type: "hidden", name, value })));
  act("");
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
  if (action) form.dispatchEvent(new Event("keep"));
  record();
}

function uncheck(part) {
  for (const flag of form.querySelectorAll("[name=checked]")) if (flag.value === part) flag.remove();
  for (const mark of form.querySelectorAll("[data-mark]")) if (mark.dataset.mark === part) mark.replaceChildren();
  byId("summary").removeAttribute("data-solved");
  form.querySelector(".tally").textContent = "Check one part at a time, or all at once.";
}

function remember(done) {
  const recent = load("recent", []).filter((each) => each.variant !== variant);
  recent.unshift({ variant, title: document.querySelector("h1").textContent, done, parts: form.querySelectorAll("[data-part]").length });
  if (recent.length > PROBLEMS_KEPT) {
    // Unfinished work is the last to go.
    const finished = recent.findLastIndex((each) => each.done);
    save(`work:${recent.splice(finished > 0 ? finished : -1, 1)[0].variant}`, null);
  }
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
  let words = left > 0 ? `Solve ${left} more like this to master the topic.` : "You have mastered this topic.";
  if (!mine.includes(variant) && left > 0) words = "You saw the working, so this one does not count towards mastering the topic. Try another on your own.";
  byId("mastery").textContent = solved === undefined ? "" : words;
  remember(solved !== undefined);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { value } = event.submitter;
  // If no cell of a table is wrong, the hint is for the empty one that is named first.
  const isChosen = lastField && value.startsWith("hint ") && event.submitter.closest(".group").contains(lastField);
  act(isChosen ? value.replace("hint", `hint ${lastField.dataset.label}`) : value);
});
// Only a pointer chooses a cell: the keyboard passes through them all on its way to the button.
form.addEventListener("pointerdown", ({ target }) => (lastField = target.closest("[data-part]") ?? lastField));
form.addEventListener("keydown", (event) => {
  const field = event.target.closest("[data-part]");
  if (event.key !== "Enter" || event.isComposing || event.shiftKey || !field) return;
  event.preventDefault();
  act(event.ctrlKey || event.metaKey ? "check" : `check ${field.dataset.label}`);
});
form.addEventListener("input", (event) => {
  uncheck(event.target.closest("[data-part]").dataset.part);
  if (!isFromDraft(event)) remember(false);
}, { capture: true });
form.addEventListener("restored", adopt);
byId("dismiss").addEventListener("click", () => (byId("trouble").hidden = true));

// On a narrow screen the data scrolls out of sight, so it can be called up over the answers.
const statement = document.querySelector(".statement");
const dialog = document.querySelector("dialog");
new IntersectionObserver((seen) => (byId("peek").hidden = seen.at(-1).isIntersecting), { rootMargin: "-30% 0px 0px" }).observe(statement);
byId("peek").addEventListener("click", () => {
  if (!dialog.querySelector(".prose")) dialog.prepend(statement.firstElementChild.cloneNode(true));
  dialog.showModal();
  dialog.querySelectorAll("[data-fitted]").forEach((table) => delete table.dataset.fitted);
  fitToScreen();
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
