// @ts-check

/** Opens the visit that the address names. */
function openVisit() {
  const visit = document.getElementById(location.hash.slice(1));
  if (visit instanceof HTMLDetailsElement) visit.open = true;
}

/**
 * Builds the content of a visit that the page holds as markup, escaped when it was written.
 * @param {Event} toggle
 */
function buildVisit({ target }) {
  const deferred = target instanceof Element && target.querySelector(":scope > noscript");
  if (deferred) deferred.outerHTML = deferred.textContent ?? "";
}

/**
 * Hides the runs that lack a word of the query or have another status.
 * @param {HTMLInputElement} query
 * @param {HTMLSelectElement} status
 * @param {HTMLElement} shown
 */
function filterRuns(query, status, shown) {
  /** @type {NodeListOf<HTMLTableRowElement>} */
  const rows = document.querySelectorAll("#runs tbody tr");
  const words = query.value.toLowerCase().split(/\s+/);
  let count = 0;
  for (const row of rows) {
    const cells = Array.from(row.cells, (cell) => cell.textContent);
    const text = [row.dataset.runId, ...cells].join(" ").toLowerCase();
    const hasStatus = status.value === "" || status.value === row.dataset.status;
    row.hidden = !(hasStatus && words.every((word) => text.includes(word)));
    if (!row.hidden) count += 1;
  }
  shown.textContent = `${count} of ${rows.length}`;
}

addEventListener("toggle", buildVisit, { capture: true });
for (const early of document.querySelectorAll(".visit[open]")) {
  early.dispatchEvent(new Event("toggle"));
}
addEventListener("hashchange", openVisit);
openVisit();

const query = document.getElementById("filter");
const status = document.getElementById("status-filter");
const shown = document.getElementById("shown");
if (query instanceof HTMLInputElement && status instanceof HTMLSelectElement && shown) {
  addEventListener("input", () => filterRuns(query, status, shown));
}
