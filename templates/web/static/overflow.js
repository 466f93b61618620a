// Nothing that is too wide for the screen may look complete. A short table is folded into bands, one above the other,
// and a long one is set tighter. Whatever still scrolls says so, and can be reached by keyboard.
const MOST_ROWS_FOLDED = 5;
const SCROLLERS = ".statement, .table, .displayed, .why, .lines, .result span, .prompt > span, .lettered > span, .options span";
const isTooWide = (box) => box.scrollWidth > box.clientWidth + 1;

// Each band repeats the first column, which names the rows.
function band(table, from, to) {
  const copy = table.cloneNode(true);
  copy.hidden = false;
  copy.className = "band";
  if (to < table.rows[0].cells.length) copy.deleteCaption();
  for (const row of copy.rows) [...row.cells].forEach((cell, at) => at && (at < from || at >= to) && cell.remove());
  return copy;
}

function fold(box) {
  const table = box.querySelector("table");
  const show = (bands) => {
    table.hidden = bands.length > 0;
    box.replaceChildren(table, ...bands);
  };
  if (table.hidden) show([]);
  if (!isTooWide(box) || !table.tHead || table.rows.length > MOST_ROWS_FOLDED) return;
  const columns = table.rows[0].cells.length - 1;
  for (let count = 2; count <= columns / 2; count++) {
    const size = Math.ceil(columns / count);
    show(Array.from({ length: Math.ceil(columns / size) }, (_, at) => band(table, 1 + at * size, 1 + (at + 1) * size)));
    if (!isTooWide(box)) return;
  }
  show([]);
}

export function fitToScreen() {
  for (const box of document.querySelectorAll(".table:has(> table)")) {
    if (box.dataset.fitted !== String(innerWidth) && box.clientWidth) {
      box.classList.remove("tight");
      fold(box);
      box.classList.toggle("tight", isTooWide(box));
      box.dataset.fitted = innerWidth;
    }
  }
  for (const box of document.querySelectorAll(SCROLLERS)) {
    box.classList.toggle("scrolls", isTooWide(box));
    if (isTooWide(box) || (box.matches(".statement") && box.scrollHeight > box.clientHeight + 1)) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}
