// The marking page's keys, and its running total. A control names its keys in data-key.
const form = document.getElementById("marking");
const rubric = form.querySelector(".rubric");
const FIELDS = "textarea, select, input:not([type=checkbox])";
const controls = new Map([...document.querySelectorAll("[data-key]")].flatMap((each) => each.dataset.key.split(" ").map((key) => [key, each])));
const file = form.querySelector(".response .attachment:not(:has(img))") ?? form.querySelector(".response .attachment");
if (file) controls.set("o", file);
let isSent = false;

function showTotal() {
  const ticked = [...form.querySelectorAll("[name=item]:checked")];
  const typed = form.elements.adjustment.value.replace(/[−–]/g, "-").replace(",", ".").replaceAll(" ", "");
  const sum = ticked.reduce((total, item) => total + Number(item.dataset.points), Number(rubric.dataset.start) + Number(typed));
  const { gives } = document.activeElement.dataset;
  const total = Math.min(Math.max(gives ?? sum, 0), Number(rubric.dataset.most));
  const isKnown = (gives || ticked.length || typed) && !Number.isNaN(total);
  document.getElementById("total").textContent = `${isKnown ? Number(total.toFixed(2)) : "–"} /`;
}

function onKey(event) {
  const { target, key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  if (key === "Enter" && !event.shiftKey && !target.matches("a, button, summary, select")) {
    event.preventDefault();
    if (!event.repeat) document.getElementById("save").click();
  } else if (target.matches(FIELDS)) {
    if (key === "Escape") target.blur();
  } else if (controls.has(key.toLowerCase()) && !event.repeat) {
    const control = controls.get(key.toLowerCase());
    event.preventDefault();
    // No letter saves a mark by itself, or a comment typed outside its field would mark one answer after another.
    control.focus({ preventScroll: control.name === "item" });
    if (!control.matches(`${FIELDS}, [data-gives]`)) control.click();
    if (control === file) control.blur();
  }
}

// A second key, pressed before the next page is here, would be sent for this answer again.
form.addEventListener("submit", (event) => {
  if (isSent) event.preventDefault();
  isSent = true;
  setTimeout(() => (isSent = false), 5000);
});
addEventListener("pageshow", () => {
  isSent = false;
  showTotal();
});
for (const name of ["input", "focusin", "focusout"]) form.addEventListener(name, showTotal);
addEventListener("keydown", onKey);
document.body.classList.add("has-keys");
showTotal();
