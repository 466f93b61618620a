// Shows the button beside a link that is to be copied, and makes it work.
for (const button of document.querySelectorAll("[data-copies]")) {
  const field = document.getElementById(button.dataset.copies);
  const said = button.closest(".copying").querySelector("[role=status]");
  button.hidden = false;
  field.addEventListener("focus", () => field.select());
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(field.value);
      said.textContent = "Copied.";
    } catch {
      field.focus(); // the clipboard needs HTTPS
      said.textContent = "The link is selected. Press Ctrl+C or ⌘C to copy it.";
    }
  });
}
