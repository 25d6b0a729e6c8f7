// Lays out the section on one point: its main figures, its timeline, and bars for its ranks.
"use strict";

(() => {
  const section = document.getElementById("point"),
    parent = document.getElementById("point-charts");
  if (!section) return;

  function addMainFigures(row) {
    const elsewhere = ["point", "status", "message", "time_low_s", "time_high_s"];
    for (const column of points.columns) {
      if (column.role !== "result" || elsewhere.includes(column.name) || !textOf(row, column.name))
        continue;
      const tile = element(document.getElementById("figures"), "div");
      element(tile, "dt", {textContent: column.title, title: column.heading.title});
      element(tile, "dd", {textContent: textOf(row, column.name)});
      element(tile, "dd", {textContent: asideOf(row, column), className: "aside"});
    }
  }

  function addRankBars(caption, stack) {
    const ranks = tables.get("ranks");
    addStackedBars(parent, ranks, ranks.rows, {
      caption,
      stack,
      hints: [ranks.rows.some(row => valueOf(row, "ranks") > 1) && "equal ranks share a bar"],
      labels: {title: "rank", of: row => textOf(row, "rank")},
      className: ranks.column(MEMORY.total) ? "" : "wide",
    });
  }

  const row = points.rows.find(row => textOf(row, "point") === section.dataset.point);
  if (row) addMainFigures(row); // a sample may lack it
  if (!HAS_CHARTS) return;
  const trace = jsonIn("trace");
  const addTimelines = trace?.otherData.length_s > 0 ? timelinesOf(trace, jsonIn("gpus")) : null;
  keepDrawn(parent, redraw => {
    addTimelines?.(parent, redraw);
    addRankBars("Time of each rank", BY_ACTIVITY);
    addRankBars("Memory of each rank", MEMORY);
  });
})();
