// Leads from practice back to a student's course page. Its address is private, so it is kept in this tab alone, and
// never in the address of a practice page, which may be shared.
const KEY = "autograder:course-page";
const link = document.getElementById("way-back");

try {
  if (!link) sessionStorage.setItem(KEY, location.pathname.split("/", 3).join("/"));
  else if (sessionStorage.getItem(KEY)) Object.assign(link, { href: sessionStorage.getItem(KEY), hidden: false });
} catch {
  // The browser refuses storage, and its Back button still works.
}
