// Keeps a job's progress bar moving, and leaves the page when the job ends.
async function follow() {
  try {
    const reply = await fetch(location.href, { redirect: "manual", headers: { Accept: "text/html" } });
    const card = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("progress");
    if (card) document.getElementById("progress").replaceWith(card);
    else if (reply.status < 500) return location.reload();
  } catch {
    // The server may be restarting, so ask again.
  }
  setTimeout(follow, 700);
}
setTimeout(follow, 300);
