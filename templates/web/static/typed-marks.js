// Moves round the grid of marks by keyboard, as in a spreadsheet. A row is saved when it is left, or after a pause.
import { load, save } from "./storage.js";
import { Saver } from "./typed-marks-saving.js";

const PAUSE_MS = 4000;
const form = document.getElementById("grid");
const finder = document.querySelector("[role=search] [name=q]");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const cellsOf = (row) => [...row.querySelectorAll("[data-problem]")];

function go(input) {
  input?.focus();
  input?.select();
}

function start() {
  const saver = new Saver(form);
  const rows = [...form.querySelectorAll("tbody")];
  const isWhole = Boolean(form.querySelector("[data-whole]"));
  const direction = document.getElementById("direction");
  const shownRows = () => rows.filter((row) => !row.hidden);
  let column = "", pause, isLeaving = false;
  document.querySelector(".keys").hidden = false;
  direction.value = load("marks-direction", "across");
  direction.addEventListener("change", () => save("marks-direction", direction.value));

  function enter(row) {
    const cells = cellsOf(row);
    const same = direction.value === "down" && cells.find((each) => each.dataset.problem === column);
    go(same || cells.find((each) => !each.value) || cells[0]);
  }

  function above(input, step) {
    const same = shownRows().flatMap(cellsOf).filter((each) => each.dataset.problem === input.dataset.problem);
    return same[same.indexOf(input) + step];
  }

  function beside(input, step) {
    const cells = shownRows().flatMap(cellsOf);
    return cells[cells.indexOf(input) + step];
  }

  function narrow() {
    const words = folded(finder.value).split(/\s+/);
    for (const row of isWhole ? rows : []) row.hidden = !words.every((word) => folded(row.dataset.words).includes(word));
  }

  function showAll() {
    finder.value = "";
    narrow();
  }

  form.addEventListener("keydown", (event) => {
    const input = event.target, { key } = event;
    if (!input.dataset.problem || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const { selectionStart: from, selectionEnd: to, value } = input;
    const isSelected = from === 0 && to === value.length;
    if (/^\p{L}$/u.test(key)) {
      finder.value = "";
      return finder.focus(); // the letter then lands there
    }
    if (key === "Enter") go((direction.value === "down" ? above : beside)(input, event.shiftKey ? -1 : 1) ?? finder);
    else if (key === "ArrowDown" || key === "ArrowUp") go(above(input, key === "ArrowDown" ? 1 : -1));
    else if (key === "ArrowRight" && (isSelected || from === value.length)) go(beside(input, 1));
    else if (key === "ArrowLeft" && (isSelected || to === 0)) go(beside(input, -1));
    else if (key === "Escape") {
      input.value = input.nextElementSibling.value;
      saver.edited(input);
      input.select();
    } else return;
    event.preventDefault();
  });
  form.addEventListener("input", ({ target }) => {
    if (!target.dataset.problem) return;
    saver.edited(target);
    clearTimeout(pause);
    pause = setTimeout(() => saver.send(), PAUSE_MS);
  });
  form.addEventListener("focusin", ({ target }) => {
    if (!target.dataset.problem) return;
    column = target.dataset.problem;
    target.select();
  });
  form.addEventListener("focusout", ({ target, relatedTarget }) => {
    if (!target.closest("tbody")?.contains(relatedTarget)) saver.send(relatedTarget?.closest("tbody"));
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    saver.send();
  });

  finder.addEventListener("input", narrow);
  finder.addEventListener("keydown", async (event) => {
    if (event.key === "Escape") showAll();
    if (event.key === "ArrowDown" && shownRows().length) {
      event.preventDefault();
      enter(shownRows()[0]);
    }
    if (event.key !== "Enter") return;
    event.preventDefault();
    const found = shownRows();
    if (!isWhole) {
      await saver.send();
      if (saver.unsaved.length) return go(saver.unsaved[0]); // it would be out of sight on the next page
      save("marks-column", column);
      isLeaving = true;
      finder.form.submit();
    } else if (found.length === 1) {
      showAll();
      enter(found[0]);
    }
    // Among several, Enter chooses nobody: the marks that follow could go to a namesake.
  });
  addEventListener("beforeunload", (event) => {
    if (saver.unsaved.length && !isLeaving) event.preventDefault();
  });
  addEventListener("online", () => saver.send());

  column = load("marks-column", "");
  if (finder.value && rows.length === 1) enter(rows[0]);
  else if (finder.value) go(finder);
}

if (form) start();
else go(finder);
