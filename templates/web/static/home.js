// Shows which topics are mastered and which problems are unfinished, and searches as one types.
import { isAnswer, loadDraft, partOf } from "./drafts.js";
import { load, save } from "./storage.js";

const PAUSE = 200; // milliseconds without typing before a search
const UNFINISHED_SHOWN = 3;
const byId = (id) => document.getElementById(id);
const toMaster = Number(document.querySelector("[data-to-master]").dataset.toMaster);
const search = byId("search");
let showsAll = false;
let timer;

function showMastery() {
  const solved = load("solved", {});
  const topics = [...document.querySelectorAll("[data-topic]")];
  for (const topic of topics) {
    const count = solved[topic.dataset.topic]?.length ?? 0;
    topic.className = count >= toMaster ? "mastered" : count ? "started" : "";
    topic.querySelector(".state").textContent = count >= toMaster ? "Mastered" : count ? `${count} of ${toMaster}` : "";
  }
  byId("forget").hidden = !load("recent", []).length;
  if (byId("found")) return; // a search shows only some of the topics
  const mastered = topics.filter((topic) => topic.matches(".mastered")).length;
  const next = topics.find((topic) => topic.matches(".started")) ?? topics.find((topic) => !topic.className);
  byId("suggest").hidden = !next;
  if (next) Object.assign(byId("suggest"), { href: next.querySelector("a").href, textContent: `Next: ${next.querySelector(".name").textContent}` });
  Object.assign(byId("mastered"), { max: topics.length, value: mastered });
  byId("count").textContent = `${mastered} of ${topics.length} topics mastered`;
  byId("progress-so-far").hidden = !Object.keys(solved).length;
}

// Older records do not say how many parts a problem has.
function unfinishedRow({ variant, title, parts, answered }) {
  const row = byId("unfinished-row").content.firstElementChild.cloneNode(true);
  const seed = variant.split("/").at(-1);
  const progress = parts ? `${answered} of ${parts} answered` : `${answered} answered`;
  Object.assign(row.querySelector("a"), { href: `/practice/${variant}`, textContent: title });
  row.querySelector("small").textContent = seed === "0" ? progress : `${progress} · Variant ${seed}`;
  row.querySelector("button").ariaLabel = `Discard ${title}`;
  row.querySelector("button").addEventListener("click", () => {
    if (!confirm(`Discard your answers to “${title}”?`)) return;
    save(`work:${variant}`, null);
    save("recent", load("recent", []).filter((each) => each.variant !== variant));
    show();
    (document.querySelector("#unfinished li a") ?? search.q).focus();
  });
  return row;
}

function showUnfinished() {
  const unfinished = load("recent", [])
    .filter(({ done }) => !done)
    .map((each) => ({ ...each, answered: new Set(loadDraft(`work:${each.variant}`).filter(isAnswer).map(partOf)).size }))
    .filter(({ answered }) => answered);
  const shown = showsAll ? unfinished : unfinished.slice(0, UNFINISHED_SHOWN);
  byId("unfinished").hidden = !unfinished.length;
  byId("unfinished").querySelector("ul").replaceChildren(...shown.map(unfinishedRow));
  Object.assign(byId("all-unfinished"), { hidden: shown.length === unfinished.length, textContent: `Show all ${unfinished.length}` });
}

function show() {
  showMastery();
  showUnfinished();
}

// The server does the searching, so the results are the same without script.
async function find() {
  const words = search.q.value;
  const address = words.trim() ? `/?${new URLSearchParams({ q: words })}` : "/";
  const text = await fetch(address).then((response) => response.ok && response.text()).catch(() => false);
  if (!text || search.q.value !== words) return; // pressing Search then shows what is wrong
  byId("results").replaceWith(new DOMParser().parseFromString(text, "text/html").getElementById("results"));
  byId("said").textContent = byId("found")?.firstChild.textContent ?? "";
  history.replaceState(null, "", address);
  showMastery();
}

search.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(find, PAUSE);
});
byId("all-unfinished").addEventListener("click", () => {
  showsAll = true;
  showUnfinished();
  document.querySelectorAll("#unfinished li a")[UNFINISHED_SHOWN].focus();
});
byId("forget").addEventListener("click", () => {
  if (!confirm("Forget your practice answers and mastered topics?")) return;
  for (const { variant } of load("recent", [])) save(`work:${variant}`, null);
  save("recent", null);
  save("solved", null);
  show();
});
for (const name of ["pageshow", "storage"]) addEventListener(name, show);
show();
