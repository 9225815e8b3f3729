// @ts-check

/** Opens the visit that the address names. */
function openVisit() {
  const visit = document.getElementById(location.hash.slice(1));
  if (visit instanceof HTMLDetailsElement) visit.open = true;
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

addEventListener("hashchange", openVisit);
openVisit();

const query = document.getElementById("filter");
const status = document.getElementById("status-filter");
const shown = document.getElementById("shown");
if (query instanceof HTMLInputElement && status instanceof HTMLSelectElement && shown) {
  addEventListener("input", () => filterRuns(query, status, shown));
}
