// The confirm page: its keys, and going through the answers without waiting. See staff/confirm/answer.html.
import { Card, wait } from "./confirm-card.js";
import { Outbox } from "./confirm-outbox.js";

const LOW = 6; // ask for more answers when fewer are left
const LONGEST_CHECK = 400; // milliseconds to wait for a reading, before leaving it to the save to object
const WORDS = { blank: "blank", struck: "struck out", "by-hand": "to mark by hand", skip: "skipped" };
const desk = document.getElementById("desk");
const isRun = "run" in desk.dataset;
const query = new URLSearchParams(location.search);
const counted = (count) => `${count} answer${count === 1 ? "" : "s"}`;

let current = new Card(desk.firstElementChild); // null at the end, and while the next has yet to come
let coming = [];
const behind = [];
const lost = []; // what could not be saved because its page has gone
const progress = {}; // by label: how many the server had confirmed, and out of how many
let [cursor, isAsking, isLast, isChecking] = [current.place, false, false, false];
const outbox = new Outbox(desk.dataset.home, current.form.elements.form_key.value, showStanding);
const unsaved = () => outbox.waiting.filter((each) => each.card);
const say = (news) => (document.getElementById("news").textContent = news);

function showStanding() {
  const count = new Set(unsaved().map((each) => each.card)).size;
  const banner = document.getElementById("unsaved");
  const kept = count ? `${counted(count)} not saved yet. Keep this page open, and it will go on trying.` : "Trying again.";
  const text = [...lost, ...(outbox.trouble ? [outbox.trouble, kept] : [])].join(" ");
  banner.hidden = !text;
  banner.lastElementChild.hidden = !outbox.trouble;
  if (banner.firstElementChild.textContent !== text) banner.firstElementChild.textContent = text;
  document.getElementById("saving").textContent = count > 1 ? `Saving ${count}…` : "";
  const label = current?.label ?? behind.at(-1)?.label;
  if (progress[label]) {
    const [saved, total] = progress[label];
    const done = unsaved().reduce((sum, each) => sum + (each.card.label === label ? each.gain : 0), saved);
    Object.assign(document.querySelector(".headway progress"), { max: total, value: done });
    document.querySelector(".headway span").textContent = `${done.toLocaleString("en")} of ${total.toLocaleString("en")} for this part`;
  }
  if (!current) wordPause(count);
}

function wordPause(count) {
  const skipped = behind.filter((each) => each.wasSkipped).length;
  const end = `Everything is saved.${skipped ? ` You skipped ${counted(skipped)}, which still ${skipped > 1 ? "wait" : "waits"}.` : ""} A script is marked once all its answers are confirmed. The list of parts shows anything that is left.`;
  desk.querySelector("h2").textContent = isLast ? "You have reached the end" : "Loading the next answers…";
  desk.querySelector("p").textContent = count ? `Saving ${counted(count)}…` : isLast && !lost.length ? end : "";
}

function show(card) {
  const isNewPart = card && card.label !== (current ?? behind.at(-1))?.label;
  current = card ?? null;
  document.getElementById("advice").hidden = !card;
  desk.replaceChildren(card?.form ?? document.getElementById("pause").content.cloneNode(true));
  if (card) {
    card.form.classList.toggle("new-part", isNewPart);
    card.present();
    history.replaceState(null, "", card.address);
  } else desk.firstElementChild.focus();
  desk.querySelector("[value=undo]").disabled = !behind.length;
  showStanding();
  askAhead();
}

function askAhead() {
  if (isAsking || isLast || coming.length >= LOW) return;
  isAsking = true;
  const open = () => [current, ...coming].filter(Boolean);
  outbox.add({
    address: `${desk.dataset.home}/ahead?${new URLSearchParams({ run: 1, drawn: query.get("drawn") ?? "" })}`,
    fields: () => [["after", cursor], ["drawn", query.get("drawn") ?? ""], ...open().map((each) => ["keep", each.place])],
    answered(status, reply) {
      const cards = (reply.cards ?? []).map(Card.from);
      if (status !== 200) lost.push(`No more answers could be loaded. ${reply.detail}`);
      [isAsking, isLast, cursor] = [false, reply.is_last ?? true, cards.at(-1)?.place ?? cursor];
      Object.assign(progress, reply.progress);
      coming.push(...cards);
      if (!current && coming.length) show(coming.shift());
    },
  });
}

function save(card, action) {
  const entries = card.entries.map((each) => ["entry", each]);
  const gain = Number(action !== "undo") - Number(card.isConfirmed);
  card.isConfirmed = action !== "undo";
  outbox.add({
    card,
    gain,
    address: card.address,
    fields: () => [["do", action], ["seen", card.form.elements.seen.value], ...entries],
    answered(status, reply) {
      if (status !== 200) return takeBack(card, reply);
      card.form.elements.seen.value = reply.version;
      if (progress[card.label]) progress[card.label][0] += gain;
    },
  });
}

// A refused answer comes next, with the reason. It never takes the place of one that the person is looking at.
function takeBack(card, reply) {
  outbox.drop((each) => each.card === card);
  if (behind.includes(card)) behind.splice(behind.indexOf(card), 1);
  coming = coming.filter((each) => each !== card);
  if (reply.card) {
    coming.unshift(Card.from(reply.card));
    say(`An answer to ${card.label} was not saved, and is shown again.`);
  } else lost.push(`An answer to ${card.label} was not saved. ${reply.detail}`);
  if (!current || current === card) show(coming.shift());
}

// Says why, and gives false, if the text should not be taken as it is.
async function mayTake(card, action) {
  if (!card.entries.some(Boolean)) {
    if (card.form.dataset.doubt === "blank") return true;
    card.refuse(`There is ink here. ${card.boxes.length ? "Type what is written" : "Choose what is filled in"}, or say that it is blank or struck out.`);
    return false;
  }
  if (action === "keep") return true;
  const { text } = card;
  isChecking = true;
  await Promise.race([card.read(), wait(LONGEST_CHECK)]);
  isChecking = false;
  if (card !== current || card.text !== text) return false;
  if (!card.isUnreadable) return true;
  if (!card.goToEmptyBox()) card.refuse("The marker cannot read this. Mend it, keep it as it is, or send it to be marked by hand.");
  return false;
}

async function act(button) {
  const [card, action] = [current, button.value];
  if (isChecking) return;
  if (action === "undo" && isRun) return undo();
  if (!card.isSeen && action !== "skip") return;
  const hasText = ["accept", "keep"].includes(action);
  if (hasText && !(await mayTake(card, action))) return;
  if (!isRun) {
    card.form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "do", value: action }));
    card.isSeen = false;
    return card.form.submit();
  }
  card.wasSkipped = action === "skip";
  card.refuse("");
  if (!card.wasSkipped) save(card, action);
  say(`Last answer: ${WORDS[action] ?? (card.entries.filter(Boolean).join(", ") || "blank")}`);
  behind.push(card);
  behind.splice(0, behind.length - 200);
  show(coming.shift());
}

function undo() {
  const card = behind.pop();
  if (!card) return;
  if (!card.wasSkipped) save(card, "undo");
  if (current) coming.unshift(current);
  say(card.wasSkipped ? "Back at the answer that you skipped." : "Undone. This answer waits again.");
  show(card);
}

function onKey(event) {
  const { target, key, code } = event;
  if (event.ctrlKey || event.metaKey || event.isComposing) return;
  if (event.altKey) {
    // With Option, a Mac gives a symbol in place of the letter.
    const letter = /^[a-z]$/i.test(key) ? key.toUpperCase() : code.replace("Key", "");
    const control = [...desk.querySelectorAll("[data-key]")].find((each) => each.dataset.key === letter);
    if (!control) return;
    event.preventDefault();
    if (!event.repeat && control.offsetParent) control.click();
  } else if (event.repeat && (key === "Enter" || target.matches("button"))) {
    event.preventDefault();
  } else if (key === "Enter" && !event.shiftKey && current && !target.matches("a, button, summary")) {
    event.preventDefault();
    current.form.querySelector("[value=accept]").click();
  } else if (key === "Escape") {
    desk.querySelector(".whole[open] summary")?.click();
  } else if (!event.repeat && current?.choose(key.toLowerCase())) {
    event.preventDefault();
  }
}

desk.addEventListener("submit", (event) => {
  event.preventDefault();
  act(event.submitter);
});
desk.addEventListener("click", ({ target }) => target.closest(".empty [value=undo]") && undo());
document.querySelector("#unsaved button").addEventListener("click", () => {
  outbox.tryNow();
  current?.focus();
});
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
document.body.classList.add("has-keys");
current.present();
if (isRun) {
  desk.querySelector("[value=undo]").disabled = true;
  // What was loaded ahead is free for others at once.
  addEventListener("pagehide", () => navigator.sendBeacon(`${desk.dataset.home}/ahead`, outbox.form([])));
  askAhead();
}
