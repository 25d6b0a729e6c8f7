// Numbers as people read them.
"use strict";

const powers = (first, step, names) => names.map((name, i) => ({name, size: first * step ** i}));
const MULTIPLES = {
  plain: powers(1, 1000, ["", "k", "M", "G", "T"]),
  bytes: powers(1, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]),
  rate: powers(1, 1000, ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]),
  seconds: [
    ...powers(1e-9, 1000, ["ns", "us", "ms"]),
    {name: "s", size: 1},
    ...powers(3600, 24, ["h", "days"]),
  ],
  flops: powers(1e9, 1000, ["GFLOP/s", "TFLOP/s", "PFLOP/s"]),
  fraction: [{name: "%", size: 0.01}],
};

// These two skip NaN.
const greatest = values => values.reduce((most, value) => (value > most ? value : most), -Infinity);
const least = values => -greatest(values.map(value => -value));

// The multiple of a unit that suits `value`.
const multipleFor = (value, unit) =>
  MULTIPLES[unit].findLast(({size}) => Math.abs(value) >= size) ?? MULTIPLES[unit][0];

function human(value, unit) {
  if (value === 0) return "0";
  const {size, name} = multipleFor(value, unit);
  const digits = Number((value / size).toPrecision(value / size < 1000 ? 3 : 4));
  return unit === "fraction" ? `${digits}%` : `${digits} ${name}`.trim();
}
