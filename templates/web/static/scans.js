// Enlarges scanned pages in place, and shows how much of an upload has been sent.
const enlarged = document.querySelector("dialog.enlarged");
const large = enlarged.querySelector("img");

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-enlarge]");
  if (event.target === enlarged) enlarged.close();
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  large.src = link.href;
  large.dataset.turns = link.closest(".loose")?.querySelector("[type=radio]:checked")?.value ?? 0;
  enlarged.showModal();
  enlarged.scrollTo(0, 0);
});
enlarged.addEventListener("close", () => large.removeAttribute("src"));
enlarged.querySelector("[data-turn]").addEventListener("click", () => {
  large.dataset.turns = (Number(large.dataset.turns) + 1) % 4;
});

function watchUpload(form) {
  const [input, sending, failure, button] = ["[type=file]", ".sending", ".failed", "button"].map((each) => form.querySelector(each));
  const megabytes = (bytes) => (bytes / 1e6).toLocaleString("en", { maximumFractionDigits: bytes < 1e7 ? 1 : 0 });
  const stay = (event) => event.preventDefault();

  function fail(message) {
    removeEventListener("beforeunload", stay);
    failure.textContent = message;
    [failure.hidden, sending.hidden, button.disabled] = [false, true, false];
  }

  function show(sent, total) {
    sending.querySelector("span").textContent = `Sending: ${megabytes(sent)} of ${megabytes(total)} MB. Keep this page open.`;
    sending.querySelector("progress").value = sent / (total || 1);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const total = [...input.files].reduce((sum, file) => sum + file.size, 0);
    if (input.files.length > input.dataset.files || total > input.dataset.bytes) {
      return fail(`These ${input.files.length} files have ${megabytes(total)} MB, which is too much for one upload. Send them in several.`);
    }
    const request = new XMLHttpRequest(); // fetch cannot say how much it has sent
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = (progress) => show(progress.loaded, progress.total);
    request.onerror = () => fail("The upload was cut off. Check your connection and that you are still signed in, and send it again.");
    request.onload = () => {
      removeEventListener("beforeunload", stay);
      if (request.response?.next) return location.assign(request.response.next);
      const cause = request.status === 413 ? "The server takes nothing this large." : "The server did not take the upload.";
      fail(request.response?.detail ?? `${cause} Try fewer or smaller files.`);
    };
    [failure.hidden, sending.hidden, button.disabled] = [true, false, true];
    show(0, total);
    addEventListener("beforeunload", stay);
    request.send(new FormData(form));
  });
  addEventListener("pageshow", () => ([sending.hidden, button.disabled] = [true, false]));

  form.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("is-target");
  });
  form.addEventListener("dragleave", () => form.classList.remove("is-target"));
  form.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("is-target");
    input.files = event.dataTransfer.files;
  });
}
document.querySelectorAll("form.upload").forEach(watchUpload);
