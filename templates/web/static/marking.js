// The marking page's keys, and its running total. A control names its keys in data-key.
const form = document.getElementById("marking");
const rubric = form.querySelector(".rubric");
const FIELDS = "textarea, select, input:not([type=checkbox])";
const controls = new Map([...document.querySelectorAll("[data-key]")].flatMap((each) => each.dataset.key.split(" ").map((key) => [key, each])));
let isSent = false;

function showTotal() {
  const ticked = [...form.querySelectorAll("[name=item]:checked")];
  const typed = form.elements.adjustment.value.replace(/[−–]/g, "-").replace(",", ".").replaceAll(" ", "");
  const sum = ticked.reduce((total, item) => total + Number(item.dataset.points), Number(rubric.dataset.start) + Number(typed));
  const total = Math.min(Math.max(sum, 0), Number(rubric.dataset.most));
  const isKnown = (ticked.length || typed) && !Number.isNaN(sum);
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
    if (control.matches(`${FIELDS}, summary`)) control.focus();
    if (!control.matches(FIELDS)) control.click();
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
form.addEventListener("input", showTotal);
addEventListener("keydown", onKey);
document.body.classList.add("has-keys");
showTotal();
