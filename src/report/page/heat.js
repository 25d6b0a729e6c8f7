// A heat map of two swept keys.
"use strict";

// From pale for the best (0) to deep blue for the worst (1).
const shade = badness => `hsl(${170 + 50 * badness}, 55%, ${90 - 58 * badness}%)`;

// The colours span a factor of at least 1.5, so that a slight difference looks slight.
function heatScale(values, metric) {
  const LEAST_FACTOR = 1.5;
  const low = least(values),
    high = greatest(values),
    factor = Math.max(LEAST_FACTOR, high / low);
  const isUp = moreIsBetter(metric),
    best = isUp ? high : low;
  if (low > 0)
    return {
      best,
      worst: isUp ? best / factor : best * factor,
      badnessOf: value => Math.abs(Math.log(value / best)) / Math.log(factor),
    };
  return {
    best,
    worst: isUp ? low : high,
    badnessOf: value => Math.abs(value - best) / (high - low) || 0,
  };
}

function addHeatCell(grid, row, metric, scale, hasRoom) {
  const value = row ? valueOf(row, metric.name) : NaN;
  const cell = element(grid, "div", {
    row,
    className: `cell ${isNaN(value) ? "absent" : row.standing}`,
  });
  if (row && hasRoom)
    cell.textContent = textOf(row, isNaN(valueOf(row, "time_s")) ? "status" : metric.name);
  if (isNaN(value) || !fits(row)) return;
  const badness = scale.badnessOf(value);
  cell.style.background = shade(badness);
  cell.style.color = badness > 0.65 ? "#fff" : "#1f2933";
}

function addHeatLegend(figure, scale, {unit}) {
  const legend = element(figure, "div", {className: "legend"});
  if (Number.isFinite(scale.best)) {
    const ramp = addSwatch(legend, human(scale.worst, unit), "ramp");
    ramp.before(human(scale.best, unit));
    ramp.style.background = `linear-gradient(90deg, ${[0, 0.5, 1].map(shade)})`;
  }
  const kinds = {
    best: "best",
    tie: "tied with the best",
    unfit: "does not fit",
    absent: "no result",
  };
  for (const [kind, label] of Object.entries(kinds))
    if (figure.querySelector(`.cell.${kind}`)) addSwatch(legend, label, kind);
}

function addHeatMap(parent, view) {
  const MOST_CELLS = 20000,
    MOST_WITH_TEXT = 18;
  const {across, split, metric} = view,
    [width, height] = [across.levels.length, split.levels.length];
  if (split === NO_KEY || !swept.includes(across) || width * height > MOST_CELLS) return;
  const holds = view.holds.filter(({key}) => key !== split),
    rows = heldRows(points.rows, holds),
    cells = bestInCells(rows, view, split);
  const shown = [...cells.values()].flatMap(line => [...line.values()]);
  const scale = heatScale(
    shown.filter(fits).map(row => valueOf(row, metric.name)),
    metric,
  );
  const figure = addFigure(
    parent,
    `${capitalised(metric.title)} by ${across.title} and ${split.title}`,
    [heldHint(holds), shown.length < rows.length && `each cell is ${freeHint(holds)}`],
    "wide",
  );
  element(figure, "div", {className: "axis-title", textContent: split.title});
  const grid = element(element(figure, "div", {className: "pan"}), "div", {className: "heat"});
  const rowPixels = Math.max(3, Math.min(32, 400 / height)),
    hasRoom = width <= MOST_WITH_TEXT && rowPixels >= 16;
  grid.classList.toggle("dense", !hasRoom);
  grid.style.gridTemplate = `repeat(${height}, ${rowPixels}px) auto / max-content repeat(${width}, 1fr)`;
  const labelOf = ({levels}, i, room) =>
    i % Math.ceil(levels.length / room) ? "" : shorten(levels[i].title);
  split.levels.forEach((level, i) => {
    element(grid, "div", {className: "row-label", textContent: labelOf(split, i, 25)});
    for (const column of across.levels)
      addHeatCell(grid, cells.get(level).get(column), metric, scale, hasRoom);
  });
  element(grid, "div");
  const labelRoom = hasRoom ? width : Math.max(1, figure.clientWidth / 90);
  across.levels.forEach((_, i) =>
    element(grid, "div", {className: "column-label", textContent: labelOf(across, i, labelRoom)}),
  );
  element(figure, "div", {className: "axis-title across", textContent: across.title});
  addTips(grid, ({target}) => (target.row ? describePoint(target.row, metric) : []));
  addHeatLegend(figure, scale, metric);
}
