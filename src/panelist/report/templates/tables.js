const byText = new Intl.Collator(undefined, { numeric: true }).compare;

function sortBy(table, heading) {
  const isNumber = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumber;
  for (const each of heading.parentNode.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const isBlank = (cell) => (isNumber ? !cell.dataset.order : !cell.textContent);
  const compare = (a, b) =>
    isNumber ? a.dataset.order - b.dataset.order : byText(a.textContent, b.textContent);
  const cells = [...table.tBodies[0].rows].map((row) => row.cells[heading.cellIndex]);
  cells.sort((a, b) => isBlank(a) - isBlank(b) || (descending ? compare(b, a) : compare(a, b)) || 0);
  table.tBodies[0].append(...cells.map((cell) => cell.parentNode));
}

function makeSortable(table) {
  for (const heading of table.querySelectorAll("th[scope=col]")) {
    const button = Object.assign(document.createElement("button"), { title: "Sort" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}

function makeFilterable(table) {
  const rows = [...table.tBodies[0].rows];
  const count = document.createElement("output");
  const box = Object.assign(document.createElement("input"), {
    type: "search", placeholder: "Filter", ariaLabel: "Filter the rows",
  });
  function filter() {
    const wanted = box.value.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
    const left = rows.filter((row) => !row.hidden).length;
    count.value = `${wanted ? `${left} of ` : ""}${rows.length} rows`;
  }
  box.addEventListener("input", filter);
  table.parentNode.before(box, count);
  filter();
}

document.querySelectorAll(".table table").forEach(makeSortable);
document.querySelectorAll(".table.long table").forEach(makeFilterable);
