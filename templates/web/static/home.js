// Shows which topics are mastered, and where to go on from.
import { load, save } from "./storage.js";

const byId = (id) => document.getElementById(id);
const toMaster = Number(document.querySelector("[data-to-master]").dataset.toMaster);
const topics = [...document.querySelectorAll("[data-topic]")];

function offer(link, href, words) {
  link.hidden = !href;
  if (href) Object.assign(link, { href, textContent: words });
}

function show() {
  const solved = load("solved", {});
  const [last] = load("recent", []);
  for (const topic of topics) {
    const count = solved[topic.dataset.topic]?.length ?? 0;
    topic.className = count >= toMaster ? "mastered" : count ? "started" : "";
    topic.querySelector(".state").textContent = count >= toMaster ? "Mastered" : count ? `${count} of ${toMaster}` : "";
  }
  const mastered = topics.filter((topic) => topic.matches(".mastered")).length;
  const next = topics.find((topic) => topic.matches(".started")) ?? topics.find((topic) => !topic.className);
  offer(byId("resume"), last && !last.done && `/practice/${last.variant}`, `Carry on: ${last?.title}`);
  offer(byId("suggest"), next?.querySelector("a").href, `Next: ${next?.querySelector(".name").textContent}`);
  Object.assign(document.querySelector("progress"), { max: topics.length, value: mastered });
  byId("count").textContent = `${mastered} of ${topics.length} topics mastered`;
  byId("progress-so-far").hidden = byId("forget").hidden = !last;
}

byId("forget").addEventListener("click", () => {
  if (!confirm("Forget your practice answers and mastered topics?")) return;
  for (const { variant } of load("recent", [])) save(`work:${variant}`, null);
  save("recent", null);
  save("solved", null);
  show();
});
addEventListener("pageshow", show);
show();
