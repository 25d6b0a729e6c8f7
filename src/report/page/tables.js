// Reads the page's tables for the charts, and makes them sortable.
// Users' text only ever goes into text nodes.
"use strict";

const ROWS_AT_FIRST = 100;

function element(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addChoice(parent, label, names, chosen, onChange) {
  const select = element(element(parent, "label", {textContent: label + " "}), "select");
  names.forEach(name => element(select, "option", {textContent: name}));
  select.selectedIndex = chosen;
  select.onchange = () => onChange(select.selectedIndex);
}

const collator = new Intl.Collator("en", {numeric: true});

// Numbers come before text.
function compareCells(a, b) {
  return isNaN(a.value) - isNaN(b.value) || a.value - b.value || collator.compare(a.text, b.text);
}

// A row maps each column's name to {text, value}.
function readTable(node) {
  const columns = [...node.tHead.rows[0].cells].map(heading => ({
    heading,
    name: heading.title,
    title: heading.textContent,
    unit: heading.dataset.unit,
    role: heading.className,
  }));
  const rows = [...node.tBodies[0].rows].map(line => ({
    line,
    cells: new Map(
      [...line.cells].map((cell, i) => [
        columns[i].name,
        {text: cell.textContent, value: Number(cell.dataset.v)},
      ]),
    ),
  }));
  return {node, columns, rows, column: name => columns.find(column => column.name === name)};
}

const textOf = (row, name) => row.cells.get(name)?.text ?? "";
const valueOf = (row, name) => row.cells.get(name)?.value ?? NaN;

function addDetailSwitch(table, controls) {
  const hidden = table.columns.flatMap(({role}, i) =>
    role === "detail" ? [`#${table.node.id}.brief tr > :nth-child(${i + 1})`] : [],
  );
  if (hidden.length === 0) return;
  element(document.head, "style", {textContent: `${hidden.join()} { display: none; }`});
  const label = element(controls, "label");
  element(label, "input", {type: "checkbox", onchange: () => table.node.classList.toggle("brief")});
  label.append(" More columns");
  table.node.classList.add("brief");
}

// Empty cells stay last in either direction.
function sortedRows(table, name, sign) {
  return [...table.rows].sort(
    (a, b) =>
      !textOf(a, name) - !textOf(b, name) ||
      sign * compareCells(a.cells.get(name), b.cells.get(name)),
  );
}

function makeSortable(table) {
  const controls = element(document.body, "div", {className: "controls"});
  table.node.parentNode.after(controls);
  let rows = table.rows,
    shown = ROWS_AT_FIRST;
  const more = element(controls, "button", {textContent: `Show all ${rows.length} rows`});
  const show = () => {
    table.node.tBodies[0].replaceChildren(...rows.slice(0, shown).map(row => row.line));
    more.hidden = shown >= rows.length;
  };
  more.onclick = () => {
    shown = rows.length;
    show();
  };
  for (const {heading, name} of table.columns) {
    heading.classList.toggle(
      "number",
      rows.some(row => !isNaN(valueOf(row, name))),
    );
    if (name === "message")
      rows.forEach(row => row.line.cells[heading.cellIndex].classList.add(name));
    heading.tabIndex = 0;
    heading.onkeydown = event => {
      if (event.key === "Enter") heading.click();
    };
    heading.onclick = () => {
      const rises = heading.getAttribute("aria-sort") !== "ascending";
      table.columns.forEach(column => column.heading.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", rises ? "ascending" : "descending");
      rows = sortedRows(table, name, rises ? 1 : -1);
      show();
    };
  }
  addDetailSwitch(table, controls);
  show();
}

const tables = new Map(
  [...document.querySelectorAll("table")].map(node => [node.id, readTable(node)]),
);
tables.forEach(makeSortable);
