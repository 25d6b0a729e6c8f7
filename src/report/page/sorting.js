// Lets the reader sort a table, and ask for more of its rows and columns.
"use strict";

(() => {
  const ROWS_AT_FIRST = {points: 100, ranks: 8};

  function hideColumns(table, selector, isHidden) {
    const cells = table.columns
      .filter(isHidden)
      .map(({heading}) => `${selector} tr:not(.remark) > :nth-child(${heading.cellIndex + 1})`);
    if (cells.length > 0)
      element(document.head, "style", {textContent: `${cells.join()} { display: none; }`});
    return cells.length > 0;
  }

  function addDetailSwitch(table, controls) {
    const isDetail = ({role}) => role === "detail" || role === "setting";
    if (!hideColumns(table, `#${table.node.id}.brief`, isDetail)) return;
    const label = element(controls, "label");
    const box = element(label, "input", {type: "checkbox", autocomplete: "off"});
    box.onchange = () => table.node.classList.toggle("brief", !box.checked);
    box.onchange();
    label.append(" More columns");
  }

  // In the last column a message would be out of sight, so it gets a line under its row.
  function linesOf(table, row) {
    const remarks = remarksOf(row).filter(remark => !isOnAllPoints(remark));
    if (remarks.length === 0) return [row.line];
    const line = Object.assign(document.createElement("tr"), {className: `remark ${row.standing}`});
    const cell = element(line, "td", {colSpan: table.columns.length});
    element(cell, "div", {textContent: remarks.join("; ")});
    return [row.line, line];
  }

  // Empty cells stay last in either direction.
  function sortedRows(table, name, sign) {
    return [...table.rows].sort(
      (a, b) =>
        !textOf(a, name) - !textOf(b, name) ||
        sign * compareCells(a.cells.get(name), b.cells.get(name)),
    );
  }

  function sortOnClick(table, {heading, name, isNumeric}, show) {
    heading.classList.toggle("number", isNumeric);
    heading.tabIndex = 0;
    heading.onkeydown = event => {
      if (event.key === "Enter") heading.click();
    };
    heading.onclick = () => {
      const rises = heading.getAttribute("aria-sort") !== "ascending";
      table.columns.forEach(column => column.heading.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", rises ? "ascending" : "descending");
      show(sortedRows(table, name, rises ? 1 : -1));
    };
  }

  for (const table of tables.values()) {
    const controls = document.getElementById(`${table.node.id}-controls`);
    const more = element(controls, "button", {textContent: `Show all ${table.rows.length} rows`});
    let ordered,
      count = ROWS_AT_FIRST[table.node.id];
    const show = rows => {
      ordered = rows;
      table.node.tBodies[0].replaceChildren(
        ...rows.slice(0, count).flatMap(row => linesOf(table, row)),
      );
      more.hidden = count >= rows.length;
    };
    more.onclick = () => {
      count = Infinity;
      show(ordered);
    };
    table.columns.forEach(column => sortOnClick(table, column, show));
    hideColumns(table, `#${table.node.id}`, ({name}) => name === "message");
    addDetailSwitch(table, controls);
    show(table.rows);
  }
})();
