// What the result columns mean. One that is not named here is drawn without a range, and less of it
// is taken to be better.
"use strict";

const fits = row => row.standing !== "unfit";
const isRate = ({name}) => /_per_(\w+_)?s$|^mfu$/.test(name);
const moreIsBetter = column => isRate(column) || column.name === "goodput";
const growsWithTime = ({name}) => ["time_s", "run_s", "gpu_hours", "cost"].includes(name);

// The time's range carried over to a column, as [low, high]; [] if it does not apply.
function rangeOf(row, column) {
  const power = growsWithTime(column) ? 1 : isRate(column) ? -1 : NaN;
  return ["time_low_s", "time_high_s"]
    .map(end => valueOf(row, column.name) * (valueOf(row, end) / valueOf(row, "time_s")) ** power)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
}

// Such as "19.3 GiB to spare", or "" where the capacity is not known.
function roomOf(row) {
  const room = valueOf(row, "hbm_capacity_bytes") - valueOf(row, "hbm_needed_bytes");
  if (isNaN(room)) return "";
  return `${human(Math.abs(room), "bytes")} ${room < 0 ? "too much" : "to spare"}`;
}

// What qualifies a figure: its range, or the room that it leaves.
function asideOf(row, column) {
  if (column.name === "hbm_needed_bytes") return roomOf(row);
  const ends = rangeOf(row, column).map(end => human(end, column.unit));
  return ends[0] === ends[1] ? "" : ends.join(" to ");
}

// A result's message is a series of remarks; a refusal is one whole.
function remarksOf(row) {
  const message = textOf(row, "message");
  return (isNaN(valueOf(row, "time_s")) ? [message] : message.split("; ")).filter(Boolean);
}

// The lines of a point's tip.
function describePoint(row, metric) {
  const standing = {best: "the best", tie: "tied with the best"}[row.standing];
  const figures = new Set([points.column("time_s"), metric, points.column("hbm_needed_bytes")]);
  return [
    `#${textOf(row, "point")}: ${standing ?? textOf(row, "status")}`,
    ...[...points.columns.filter(({role}) => role === "key"), ...figures]
      .filter(column => column && textOf(row, column.name))
      .map(column => {
        const aside = asideOf(row, column);
        return `${column.title} ${textOf(row, column.name)}${aside && ` (${aside})`}`;
      }),
    ...remarksOf(row),
  ];
}
