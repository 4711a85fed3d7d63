const byText = new Intl.Collator(undefined, { numeric: true }).compare;

// The number that a text starts with, as in "−1.5 (−2 to 0.1)" or "1,204 (50%)".
function leadingNumber(text) {
  const found = text.replace("−", "-").match(/^[-+]?\d+(,\d{3})*(\.\d+)?(e[-+]?\d+)?/);
  return found ? Number(found[0].replaceAll(",", "")) : NaN;
}

function sortBy(table, heading) {
  const isNumber = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumber;
  for (const each of heading.parentNode.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keys = [...table.tBodies[0].rows].map((row) => {
    const { textContent: text, dataset } = row.cells[heading.cellIndex];
    return { row, text, number: isNumber ? Number(dataset.order) : leadingNumber(text) };
  });
  const count = (test) => keys.filter(test).length;
  const byNumber = isNumber || 2 * count((key) => !isNaN(key.number)) >= count((key) => key.text);
  const isBlank = (key) => (byNumber ? isNaN(key.number) : !key.text);
  const compare = (a, b) => (byNumber && a.number - b.number) || byText(a.text, b.text);
  keys.sort((a, b) => isBlank(a) - isBlank(b) || (descending ? compare(b, a) : compare(a, b)));
  table.tBodies[0].append(...keys.map((key) => key.row));
}

function makeSortable(table) {
  for (const heading of table.querySelectorAll("th[scope=col]")) {
    const button = Object.assign(document.createElement("button"), { title: "Sort" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}

const lettersAndDigits = (text) => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function makeFilterable(table) {
  const rows = [...table.tBodies[0].rows];
  const count = document.createElement("output");
  const box = Object.assign(document.createElement("input"), {
    type: "search", placeholder: "Filter", ariaLabel: "Filter the rows",
  });
  function filter() {
    // A name is found however it is punctuated, but 0.5 is not 05.
    const plain = /\p{L}/u.test(box.value) ? lettersAndDigits : (text) => text.replaceAll("−", "-");
    const wanted = plain(box.value.trim());
    const matches = (row) => [...row.cells].some((cell) => plain(cell.textContent).includes(wanted));
    for (const row of rows) row.classList.toggle("unmatched", !matches(row));
    const left = rows.length - table.querySelectorAll(".unmatched").length;
    count.value = `${wanted ? `${left} of ` : ""}${rows.length} rows`;
  }
  box.addEventListener("input", filter);
  table.parentNode.before(box, count);
  filter();
}

document.querySelectorAll(".table table").forEach(makeSortable);
document.querySelectorAll(".table.long table").forEach(makeFilterable);
