// The swept keys: their values, called levels, and the axis that they make.
"use strict";

// Cuts the middle out, since names often differ only at their end.
function shorten(text, longest = 28) {
  const half = Math.floor((longest - 1) / 2);
  return text.length > longest ? `${text.slice(0, half)}\u2026${text.slice(-half)}` : text;
}

// A column with its distinct values, in order.
function keyOf(column) {
  // Two values may be rounded to the same text, and two lists may have the same product.
  const idOf = ({text, value}) => (isNaN(value) || text.startsWith("[") ? text : `${value}`);
  const byId = new Map();
  for (const row of points.rows) {
    const cell = row.cells.get(column.name);
    byId.set(idOf(cell), {...cell, id: idOf(cell), title: cell.text || "unset"});
  }
  const levels = [...byId.values()].sort(compareCells);
  const lookalikes = levels.filter(({text}, i) =>
    [levels[i - 1], levels[i + 1]].some(other => other?.text === text),
  );
  lookalikes.forEach(level => (level.title = level.id));
  return {
    ...column,
    levels,
    isNumeric: levels.every(({id, value}) => id === `${value}`),
    levelOf: row => byId.get(idOf(row.cells.get(column.name))),
  };
}

const smallestGap = positions => least(positions.slice(1).map((at, i) => at - positions[i]));

// Whether a log scale spreads the values much more evenly, as it does 1, 2, 4, 8 and 16.
function suitsLog(values) {
  const widestGapShare = list =>
    greatest(list.slice(1).map((at, i) => at - list[i])) / (list.at(-1) - list[0]);
  return (
    values[0] > 0 &&
    values.at(-1) >= 10 * values[0] &&
    widestGapShare(values.map(Math.log2)) < 0.75 * widestGapShare(values)
  );
}

// Ticks at as many levels as have room for their labels.
function spacedTicks(labels, positions, pixelsPerUnit) {
  const CHARACTER_PIXELS = 7;
  let taken = -Infinity;
  return [...labels].flatMap(([position, label]) => {
    const centre = (position - positions[0]) * pixelsPerUnit,
      half = (CHARACTER_PIXELS * label.length + (positions.length > 16 ? 24 : 6)) / 2;
    if (centre - half < taken) return [];
    taken = centre + half;
    return [{value: position}];
  });
}

// An axis for the levels that `rows` have. Numbers are to scale, and other levels are spaced evenly.
// `gap` is the least distance between two levels.
function keyAxis(key, rows) {
  const used = new Set(rows.map(key.levelOf));
  const levels = used.size > 1 ? key.levels.filter(level => used.has(level)) : key.levels;
  const values = levels.map(({value}) => value),
    isLog = key.isNumeric && suitsLog(values);
  const positions = values.map((value, i) =>
    isLog ? Math.log2(value) : key.isNumeric ? value : i,
  );
  const positionOf = new Map(levels.map((level, i) => [level, positions[i]]));
  const labels = new Map(levels.map(({title}, i) => [positions[i], shorten(title)]));
  const span = positions.at(-1) - positions[0],
    margin = key.isNumeric ? 0.07 * span : 0.5;
  return {
    span,
    gap: smallestGap(positions),
    positionOf: row => positionOf.get(key.levelOf(row)),
    options: {
      type: "linear",
      min: positions[0] - margin,
      max: positions.at(-1) + margin,
      title: {display: true, text: isLog ? `${key.title}, log scale` : key.title},
      afterBuildTicks: axis => {
        axis.ticks = key.isNumeric
          ? spacedTicks(labels, positions, (axis.chart.width - 70) / (span + 2 * margin))
          : positions.map(value => ({value}));
      },
      ticks: {
        autoSkip: !key.isNumeric,
        maxRotation: key.isNumeric ? 0 : 60,
        callback: position => labels.get(position),
      },
    },
  };
}
