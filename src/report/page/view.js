// Which points a sweep's charts show, and the menus that decide it.
//
// A chart has room for two keys: one runs `across`, and one `splits` the points into series. Each
// other key is held at a level, at first the best point's. With n_shards across and shard_dim as
// the series, nic_bandwidth may be held at 100 Gb/s. A key that the reader sets to "any" is free:
// the best of its points is drawn, and the caption says so.
"use strict";

const MOST_SERIES = 8;
const ANY = {id: "(any)", title: "any (the best)"};
const NO_KEY = {id: "(none)", title: "nothing", levels: [ANY], levelOf: () => ANY};

const timed = points.rows.filter(row => !isNaN(valueOf(row, "time_s")));
const varies = name => new Set(timed.map(row => textOf(row, name))).size > 1;
const swept = points.columns
  .filter(({role}) => role === "key")
  .map(keyOf)
  .filter(key => key.levels.length > 1);
const axisKeys = [...swept]
  .sort((a, b) => b.levels.length - a.levels.length)
  .concat(keyOf({...points.column("point"), title: "point"}));
const metrics = points.columns.filter(
  ({name, role, isNumeric}) =>
    name === "time_s" ||
    (isNumeric &&
      (role === "result" || role === "detail") &&
      !["point", "time_low_s", "time_high_s"].includes(name) &&
      varies(name)),
);

// A search or a points file has few of all combinations, so holding its keys would leave nothing.
const isGrid = swept.reduce((product, key) => product * key.levels.length, 1) <= 2 * totalPoints;

// Points that fit come first.
function bestFirst(rows, metric) {
  const merit = row => (moreIsBetter(metric) ? 1 : -1) * valueOf(row, metric.name);
  return [...rows].sort(
    (a, b) => fits(b) - fits(a) || isNaN(merit(a)) - isNaN(merit(b)) || merit(b) - merit(a),
  );
}

function currentView() {
  const usualMetric =
    (varies("global_batch") && metrics.find(({name}) => name === "samples_per_s")) ||
    points.column("time_s");
  const across = chosen("by", axisKeys, axisKeys[0]);
  const splitChoices = [...axisKeys.slice(0, -1).filter(key => key !== across), NO_KEY];
  const split = chosen("and", splitChoices, splitChoices[0]);
  const best = timed.find(row => row.standing === "best") ?? bestFirst(timed, usualMetric)[0];
  const holds = swept
    .filter(key => key !== across && (key !== split || key.levels.length > MOST_SERIES))
    .map(key => {
      const usual = isGrid && swept.includes(across) ? key.levelOf(best) : ANY;
      return {key, level: chosen(`hold.${key.id}`, [ANY, ...key.levels], usual)};
    });
  return {
    metric: chosen("show", metrics, usualMetric),
    across,
    split,
    splitChoices,
    holds,
    timeStack: chosen("time", [BY_ACTIVITY, BY_PHASE], BY_ACTIVITY),
  };
}

const heldRows = (rows, holds) =>
  rows.filter(row => holds.every(({key, level}) => level === ANY || key.levelOf(row) === level));

const heldHint = holds =>
  holds
    .filter(({level}) => level !== ANY)
    .map(({key, level}, i) => `${i ? "" : "at "}${key.title} ${level.title}`)
    .join(", ");

function freeHint(holds) {
  const names = holds.filter(({level}) => level === ANY).map(({key}) => key.title);
  return `the best over ${names.join(", ") || "points with these settings"}`;
}

// Maps each level of `split`, and then of the view's `across`, to the best row that has them.
function bestInCells(rows, {across, metric}, split) {
  const cells = new Map(split.levels.map(level => [level, new Map()]));
  for (const row of bestFirst(rows, metric).reverse())
    cells.get(split.levelOf(row)).set(across.levelOf(row), row);
  return cells;
}

function addViewMenus(parent, view, redraw) {
  const controls = element(parent, "div", {className: "controls wide"});
  const offer = (...menu) => addMenu(controls, ...menu, redraw);
  offer("Show", "show", metrics, view.metric);
  offer("by", "by", axisKeys, view.across);
  if (view.splitChoices.length > 1) offer("and", "and", view.splitChoices, view.split);
  for (const {key, level} of view.holds)
    offer(`at ${key.title}`, `hold.${key.id}`, [...key.levels, ANY], level);
  if (HAS_CHARTS && points.column(MEMORY.total) && points.column("forward_s"))
    offer("Split time by", "time", [BY_ACTIVITY, BY_PHASE], view.timeStack);
}
