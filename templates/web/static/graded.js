// Hands in without leaving the page, so that a failure loses nothing that was typed.
import { hasFiles, withFiles } from "./attaching.js";
import { post } from "./requests.js";
import { load, save } from "./storage.js";

const SECONDS_TO_ANSWER = 30;
const SECONDS_TO_ATTACH = 180;
const answers = document.getElementById("answers");
const fields = [...answers.querySelectorAll("[data-part]")];
const isBlank = (field) => !hasFiles(field) && ![...field.querySelectorAll(".typed, :checked")].some((control) => control.value.trim());
const labels = (some) => some.map((field) => field.dataset.label).join(", ");
const NO_REPLY = "No receipt came from the server, so do not count this as handed in. Hand it in again: if it did arrive, you get its receipt, and the same answers never use a second attempt.";
const handedInKey = `handed-in:${answers.dataset.store}`;
const handedIn = load(handedInKey, null);

function count() {
  const shown = document.getElementById("answered");
  if (shown) shown.textContent = `${fields.length - fields.filter(isBlank).length} of ${fields.length} ${fields.length === 1 ? "part" : "parts"} answered.`;
}

function isMeant() {
  const blank = fields.filter(isBlank);
  const unread = fields.filter((field) => field.querySelector(".unread"));
  const doubts = [blank.length && `Blank: ${labels(blank)}.`, unread.length && `Could not be read: ${labels(unread)}.`].filter(Boolean);
  if (!("limited" in answers.dataset) || !doubts.length || blank.length === fields.length) return true;
  return confirm(`${doubts.join("\n")}\n\nUse an attempt anyway?`);
}

// If no reply comes, the work may or may not have arrived. Sending it again settles that, and costs no attempt.
async function send(form, body) {
  const seconds = form === answers && body instanceof FormData ? SECONDS_TO_ATTACH : SECONDS_TO_ANSWER;
  const once = async (words) => {
    form.querySelector(".sending").textContent = words;
    const { response, text } = await post(form.action, { body, seconds, headers: { Accept: "application/json" } });
    return { response, reply: JSON.parse(text) };
  };
  return once("Handing in… Keep this page open until you see a receipt.")
    .catch(() => once("No reply yet. Checking whether your work arrived… Keep this page open."));
}

async function handIn(event) {
  event.preventDefault();
  const form = event.target;
  if (document.querySelector("form[aria-busy]") || (form === answers && !isMeant())) return;
  const typed = () => new URLSearchParams([...new FormData(answers)].filter(([, value]) => typeof value === "string"));
  const trouble = form.querySelector(".trouble");
  trouble.textContent = "";
  form.ariaBusy = "true";
  try {
    const sent = String(typed());
    const body = form === answers ? ((await withFiles(form)) ?? typed()) : new FormData(form);
    let { response, reply } = await send(form, body);
    // It has become later since this page was loaded.
    if (response.headers.has("Days-Late")) {
      if (!confirm(`${reply.detail}\n\nHand in late anyway?`)) throw new RangeError("Not handed in: your earlier attempt stands.");
      body.set("late", response.headers.get("Days-Late"));
      ({ response, reply } = await send(form, body));
    }
    if (!response.ok || !reply.receipt) throw new RangeError(reply.detail ?? NO_REPLY);
    if (form === answers) {
      // Whatever was typed while waiting is still only a draft, and is newer than this attempt.
      const isAllIn = sent === String(typed());
      const after = answers.querySelector("[name=after]");
      after.value = Math.max(after.value, reply.receipt.split("/").at(-1));
      answers.dispatchEvent(new Event(isAllIn ? "forget" : "keep"));
    }
    save(handedInKey, Date.now());
    location.assign(reply.receipt);
  } catch (error) {
    const reason = error instanceof RangeError ? error.message : NO_REPLY;
    trouble.textContent = form === answers ? `${reason} Your answers are still on this page.` : reason;
  } finally {
    form.querySelector(".sending").textContent = "";
    form.ariaBusy = null;
  }
}

for (const form of document.forms) form.addEventListener("submit", handIn);
answers.addEventListener("input", count);
answers.addEventListener("restored", () => {
  document.getElementById("restored").hidden = false;
  count();
});
answers.addEventListener("outdated", ({ detail: restore }) => {
  const offer = document.getElementById("outdated");
  offer.hidden = false;
  offer.querySelector("button").addEventListener("click", () => {
    offer.hidden = true;
    restore();
    fields[0].querySelector("input, textarea, select").focus();
  });
});
// A page that the Back button brings out of memory has an old count of attempts.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
// So has one whose sheet was handed in from another tab.
addEventListener("storage", () => load(handedInKey, null) !== handedIn && !document.querySelector("form[aria-busy]") && location.reload());
count();
