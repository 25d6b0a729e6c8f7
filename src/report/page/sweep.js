// Lays out the charts of a sweep.
"use strict";

(() => {
  const MOST_BARS = 16,
    MOST_NAMED_KEYS = 3;
  const parent = document.getElementById("sweep-charts");
  if (points.rows.length < 2 || timed.length === 0 || !(HAS_CHARTS || swept.length > 1)) return;

  // Bars are named by the keys that are not held, or by number where those would be too long.
  function barLabels(rows, holds) {
    const keys = swept.filter(key => !holds.some(hold => hold.key === key && hold.level !== ANY));
    const settingsOf = row => keys.map(key => shorten(key.levelOf(row).title, 18)).join(", ");
    const isNamed =
      keys.length > 0 &&
      keys.length <= MOST_NAMED_KEYS &&
      rows.every(row => 22 * settingsOf(row).length < Math.min(parent.clientWidth, 620) + 60);
    const markOf = row => ({best: "\u2605 ", tie: "= "})[row.standing] ?? "";
    return {
      title: isNamed ? keys.map(key => key.title).join(", ") : "point",
      of: row => markOf(row) + (isNamed ? settingsOf(row) : `#${textOf(row, "point")}`),
    };
  }

  function addBreakdowns({holds, metric, timeStack}) {
    const held = heldRows(timed, holds),
      isCut = held.length > MOST_BARS;
    const rows = isCut ? bestFirst(held, metric).slice(0, MOST_BARS) : held;
    const has = standing => rows.some(row => row.standing === standing);
    const hints = [
      heldHint(holds),
      isCut && `the best ${MOST_BARS} points`,
      has("best") && "\u2605 best",
      has("tie") && "= tied",
      has("unfit") && "red points do not fit",
    ];
    const shared = {hints, labels: barLabels(rows, holds), lie: true};
    addStackedBars(parent, points, rows, {
      ...shared,
      caption: "Where the time goes",
      stack: timeStack,
    });
    addStackedBars(parent, points, rows, {
      ...shared,
      caption: "What fills the fullest GPU",
      stack: MEMORY,
    });
  }

  keepDrawn(parent, redraw => {
    const view = currentView(),
      memory = points.column("hbm_needed_bytes");
    if (HAS_CHARTS) addComparison(parent);
    addViewMenus(parent, view, redraw);
    if (HAS_CHARTS) {
      const second = [memory, points.column("busbw_bytes_per_s"), ...metrics].find(
        column => column && column !== view.metric,
      );
      addCurves(parent, view, view.metric);
      if (second) addCurves(parent, view, second);
    }
    addHeatMap(parent, view);
    if (HAS_CHARTS && memory) addBreakdowns(view);
  });
})();
