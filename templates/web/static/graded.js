// Hands in without leaving the page, so that a failure loses nothing that was typed.
const answers = document.getElementById("answers");
const fields = [...answers.querySelectorAll("[data-part]")];
const isBlank = (field) => ![...field.querySelectorAll(".typed, :checked")].some((control) => control.value.trim());
const labels = (some) => some.map((field) => field.dataset.label).join(", ");
const NO_REPLY = "No receipt came from the server. Try again: sending the same answers never uses a second attempt.";

function count() {
  const shown = document.getElementById("answered");
  if (shown) shown.textContent = `${fields.length - fields.filter(isBlank).length} of ${fields.length} parts answered.`;
}

function isMeant() {
  const blank = fields.filter(isBlank);
  const unread = fields.filter((field) => field.querySelector(".unread"));
  const doubts = [blank.length && `Blank: ${labels(blank)}.`, unread.length && `Cannot be read: ${labels(unread)}.`].filter(Boolean);
  if (!("limited" in answers.dataset) || !doubts.length || blank.length === fields.length) return true;
  return confirm(`${doubts.join("\n")}\n\nUse an attempt anyway?`);
}

async function handIn(event) {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy || (form === answers && !isMeant())) return;
  const typed = () => new URLSearchParams(new FormData(answers));
  const body = form === answers ? typed() : new FormData(form);
  const trouble = form.querySelector(".trouble");
  trouble.textContent = "";
  form.ariaBusy = "true";
  try {
    const sent = String(body);
    const send = () => fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
    let response = await send();
    let reply = await response.json();
    // It has become later since this page was loaded.
    if (response.headers.has("Days-Late")) {
      if (!confirm(`${reply.detail}\n\nHand in late anyway?`)) throw new RangeError("Not handed in: your earlier attempt stands.");
      body.set("late", response.headers.get("Days-Late"));
      response = await send();
      reply = await response.json();
    }
    if (!response.ok || !reply.receipt) throw new RangeError(reply.detail ?? NO_REPLY);
    // Whatever was typed while waiting is still only a draft.
    if (form === answers && sent === String(typed())) answers.dispatchEvent(new Event("forget"));
    location.assign(reply.receipt);
  } catch (error) {
    const reason = error instanceof RangeError ? error.message : NO_REPLY;
    trouble.textContent = form === answers ? `${reason} Your answers are still on this page.` : reason;
  } finally {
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
    answers.dispatchEvent(new Event("keep"));
    fields[0].querySelector("input, textarea").focus();
  });
});
// A page that the Back button brings out of memory has an old count of attempts.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
count();
