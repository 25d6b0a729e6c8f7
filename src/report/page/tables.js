// Reads the page's tables, from which all charts but the timeline are drawn.
"use strict";

const collator = new Intl.Collator("en", {numeric: true});

// Numbers come before text.
function compareCells(a, b) {
  return isNaN(a.value) - isNaN(b.value) || a.value - b.value || collator.compare(a.text, b.text);
}

const textOf = (row, name) => row.cells.get(name)?.text ?? "";
const valueOf = (row, name) => row.cells.get(name)?.value ?? NaN;

// A row's `cells` map each column's name to {text, value}. Its `standing` is best, tie, ok or unfit.
function readTable(node) {
  const columns = [...node.tHead.rows[0].cells].map(heading => ({
    heading,
    id: heading.dataset.name,
    name: heading.dataset.name,
    title: heading.textContent,
    unit: heading.dataset.unit,
    role: heading.className,
  }));
  const rows = [...node.tBodies[0].rows].map(line => ({
    line,
    standing: line.className,
    cells: new Map(
      [...line.cells].map((cell, i) => [
        columns[i].name,
        {text: cell.textContent, value: Number(cell.dataset.v)},
      ]),
    ),
  }));
  for (const column of columns) {
    const example = rows.find(row => !isNaN(valueOf(row, column.name)));
    column.isNumeric = example !== undefined;
    if (example && textOf(example, column.name).endsWith("%")) column.unit = "fraction";
  }
  return {node, columns, rows, column: name => columns.find(column => column.name === name)};
}

const tables = new Map(
  [...document.querySelectorAll("table")].map(node => [node.id, readTable(node)]),
);
const points = tables.get("points");
const totalPoints = Number(points.node.dataset.total),
  isSample = points.rows.length < totalPoints;
