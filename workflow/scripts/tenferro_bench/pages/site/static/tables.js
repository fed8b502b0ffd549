// Sorts and filters the tables, and keeps that and the reader's place in the address.
// Every table reads the same without it.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });
const state = new URLSearchParams(location.search);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function remember(name, value) {
  if ((state.get(name) ?? "") === String(value || "")) return;
  if (value) state.set(name, value);
  else state.delete(name);
  const address = new URL(location);
  address.search = state;
  history.replaceState(history.state, "", address);
}

// `order` is a column's number from 1, with a minus for the largest first.
function sort(table, order) {
  const headings = [...table.tHead.rows[0].cells];
  const heading = headings[Math.abs(order) - 1];
  if (!heading) return;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = order < 0 ? "descending" : "ascending";
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, value: Number(cell.dataset.value), text: cell.textContent };
  });
  // A row with no number is neither the fastest nor the slowest, so it goes last either way.
  keyed.sort(
    (a, b) =>
      isNaN(a.value) - isNaN(b.value) ||
      Math.sign(order) * (isNaN(a.value) ? collator.compare(a.text, b.text) : a.value - b.value) ||
      a.row.place - b.row.place,
  );
  table.tBodies[0].replaceChildren();
  for (const { row } of keyed) table.tBodies[0].append(row);
}

function makeSortable(listing) {
  const table = listing.querySelector("table");
  [...table.tBodies[0].rows].forEach((row, place) => (row.place = place));
  for (const heading of table.tHead.rows[0].cells) {
    if (!heading.textContent) continue;
    const onclick = () => {
      const order = (heading.ariaSort === "ascending" ? -1 : 1) * (heading.cellIndex + 1);
      remember(`${listing.id}.sort`, order);
      sort(table, order);
      table.parentElement.scrollTop = 0;
    };
    heading.append(element("button", { type: "button", onclick }, ...heading.childNodes));
  }
  sort(table, Number(state.get(`${listing.id}.sort`)));
}

// A number matches only a whole number, and "2 threads" only the count of threads.
function testOf(word) {
  const threads = word.match(/^(\d+)\s+threads?$/)?.[1];
  if (threads) return (text) => text.includes(` ${threads} thread`);
  const whole = /^\d+$/.test(word) && new RegExp(`(?<![\\d.])${word}(?!\\.?\\d)`);
  return (text) => (whole ? whole.test(text) : text.includes(word));
}

function addFilters(listing) {
  const rows = [...listing.querySelector("tbody").rows].map((row) => {
    const given = Object.entries(JSON.parse(row.dataset.facets ?? "{}"));
    const facets = new Map(given.map(([name, own]) => [name, [own ?? []].flat().map(String)]));
    const cells = [...row.cells].map((cell) => cell.textContent);
    const notes = [...row.querySelectorAll("abbr.reason")].map((note) => note.title);
    const text = [...cells, ...notes, facets.get("operation"), facets.get("family")].join(" ").toLowerCase();
    return { row, facets, text };
  });
  const search = element("input", { type: "search", name: "q", placeholder: "Filter", ariaLabel: "Filter" });
  const choices = [];
  for (const name of new Set(rows.flatMap(({ facets }) => [...facets.keys()]))) {
    const asked = state.get(`${listing.id}.${name}`);
    const values = new Set([...rows.flatMap(({ facets }) => facets.get(name) ?? []), asked ?? []].flat());
    const alike = rows.every(({ facets }) => (facets.get(name)?.length ?? 0) === values.size);
    if (alike && !asked) continue;
    const options = [...values].sort(collator.compare).map((value) => new Option(`${name}: ${value}`, value));
    choices.push(element("select", { name, ariaLabel: name }, new Option(`${name}: any`, ""), ...options));
  }
  const count = element("output");
  const apply = () => {
    const tests = (search.value.toLowerCase().match(/\d+\s+threads?\b|\S+/g) ?? []).map(testOf);
    for (const { row, facets, text } of rows) {
      const chosen = choices.every(({ name, value }) => !value || facets.get(name)?.includes(value));
      row.hidden = !(chosen && tests.every((test) => test(text)));
    }
    count.value = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} rows`;
  };
  for (const control of [search, ...choices]) {
    control.autocomplete = "off"; // Or the browser would put back a value that the rows do not follow.
    control.value = state.get(`${listing.id}.${control.name}`) ?? "";
    control.oninput = () => {
      remember(`${listing.id}.${control.name}`, control.value);
      apply();
      listing.querySelector(".table").scrollTop = 0;
    };
  }
  apply();
  listing.prepend(element("div", { className: "filter" }, search, ...choices, count));
}

// A place is kept by what is in view, and not in pixels, so that it holds on another screen.
const listings = [...document.querySelectorAll(".listing")];
const landmarks = [...document.querySelectorAll("h2[id], .listing")];
const shownRows = (listing) => [...listing.querySelectorAll("tbody tr:not([hidden])")];
const topOf = (part) => part.getBoundingClientRect().top;
const underTheHeadings = (listing) => listing.querySelector("th").getBoundingClientRect().bottom;

function rememberPlace() {
  const landmark = landmarks.findLast((each) => each.offsetParent && topOf(each) < innerHeight / 2) ?? landmarks[0];
  remember("at", scrollY && landmark && `${landmark.id}~${Math.round(-topOf(landmark))}`);
  for (const listing of listings) {
    const edge = listing.querySelector(".table").scrollTop && underTheHeadings(listing);
    remember(`${listing.id}.row`, edge && shownRows(listing).findIndex((row) => topOf(row) > edge - 2));
  }
}

function restorePlace() {
  for (const listing of listings) {
    const row = shownRows(listing)[state.get(`${listing.id}.row`)];
    if (row) listing.querySelector(".table").scrollTop += topOf(row) - underTheHeadings(listing);
  }
  const [id, offset = 0] = (state.get("at") ?? location.hash.slice(1)).split("~");
  const landmark = document.getElementById(id);
  if (landmark) scrollBy(0, topOf(landmark) + Number(offset));
}

// A long name may break after a separator or a number, and so need not break inside a number.
for (const name of document.querySelectorAll("h1, .name, .name a, .shape")) {
  for (const text of [...name.childNodes].filter((node) => node instanceof Text)) {
    const pieces = text.data.split(/(?<=[_/×])|(?<=\d)(?=[a-z])/);
    if (pieces.length > 1) text.replaceWith(...pieces.flatMap((piece) => [element("wbr"), piece]).slice(1));
  }
}
for (const row of document.querySelectorAll("details.row")) {
  if (state.has("row")) row.open = row.querySelector("summary").textContent === state.get("row");
}
listings.forEach(makeSortable);
listings.filter((listing) => "filter" in listing.dataset).forEach(addFilters);
document.links[history.state?.link]?.focus({ preventScroll: true });
restorePlace();
addEventListener("load", restorePlace);
let settling;
addEventListener("scroll", () => {
  clearTimeout(settling);
  settling = setTimeout(rememberPlace, 200);
}, true);
addEventListener("click", ({ target }) => {
  rememberPlace();
  const link = target.closest("a");
  if (link) history.replaceState({ link: [...document.links].indexOf(link) }, "");
}, true);
