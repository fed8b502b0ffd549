// Sorts and filters the tables. Every page reads the same without it.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function sortBy(table, heading) {
  const descending = heading.getAttribute("aria-sort") === "ascending";
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const sign = descending ? -1 : 1;
  const body = table.tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, value: Number(cell.dataset.value), text: cell.textContent };
  });
  // A row with no number is neither the fastest nor the slowest, so it goes last either way.
  keyed.sort(
    (a, b) =>
      isNaN(a.value) - isNaN(b.value) ||
      sign * (isNaN(a.value) ? collator.compare(a.text, b.text) : a.value - b.value),
  );
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
}

function makeSortable(table) {
  for (const heading of table.tHead.rows[0].cells) {
    if (!heading.textContent) continue;
    const button = element("button", { type: "button", onclick: () => sortBy(table, heading) });
    button.append(...heading.childNodes);
    heading.append(button);
  }
}

function addFilter(frame) {
  const rows = [...frame.querySelector("tbody").rows];
  const texts = rows.map((row) =>
    [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
  );
  const input = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const count = element("output");
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    rows.forEach((row, index) => {
      row.hidden = !words.every((word) => texts[index].includes(word));
    });
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  input.oninput();
  const bar = element("div", { className: "filter" });
  bar.append(input, count);
  frame.before(bar);
}

document.querySelectorAll("table").forEach(makeSortable);
document.querySelectorAll("[data-filter]").forEach(addFilter);
