// Stacked bars of time and memory, one for each point or rank.
"use strict";

// `colours` name the columns that add up to `total`. What they leave of it is called `rest`.
const BY_ACTIVITY = {
  id: "activity",
  title: "activity",
  total: "time_s",
  colours: {compute_s: COLOURS.blue, exposed_comm_s: COLOURS.orange, idle_s: COLOURS.grey},
};
const BY_PHASE = {
  id: "phase",
  title: "phase",
  total: "time_s",
  colours: {forward_s: COLOURS.blue, backward_s: COLOURS.sky, optimizer_s: COLOURS.green},
};
const MEMORY = {
  total: "hbm_needed_bytes",
  rest: "context and NCCL's buffers",
  colours: {
    param_bytes: COLOURS.blue,
    grad_bytes: COLOURS.sky,
    optimizer_bytes: COLOURS.green,
    activation_bytes: COLOURS.orange,
    buffer_bytes: COLOURS.purple,
  },
};

function partsOf(table, rows, {colours, total, rest = "other"}) {
  const parts = Object.keys(colours)
    .filter(table.column)
    .map(name => ({
      label: table.column(name).title,
      colour: colours[name],
      values: rows.map(row => valueOf(row, name) || 0),
    }));
  const sumAt = i => parts.reduce((sum, {values}) => sum + values[i], 0);
  const left = rows.map((row, i) => valueOf(row, total) - sumAt(i));
  if (parts.length > 0 && left.some((value, i) => value > 1e-6 * sumAt(i)))
    parts.push({label: rest, colour: COLOURS.slate, values: left});
  return {parts, totals: rows.map((_, i) => sumAt(i))};
}

// `labels` has a `title` and a function `of` a row. Bars stand, unless `lie` is set.
function addStackedBars(parent, table, rows, {caption, hints, stack, labels, lie, className}) {
  const {parts, totals} = partsOf(table, rows, stack);
  if (parts.length === 0 || rows.length === 0) return;
  const isMemory = stack === MEMORY,
    unit = isMemory ? "bytes" : "seconds";
  const axis = axisFor(isMemory ? "memory" : "time", unit, totals);
  const [along, across] = lie ? ["x", "y"] : ["y", "x"];
  const marks = rows.map((row, at) => ({at, bytes: valueOf(row, "hbm_capacity_bytes")}));
  const plugins = isMemory ? capacityMarks(along, axis, marks, totals) : [];
  const describe = ({dataIndex: i}) => [
    `${labels.title}: ${labels.of(rows[i])}`,
    ...parts.map(({label, values}) => `${label} ${human(values[i], unit)}`),
    `in all ${human(totals[i], unit)}`,
    ...(isMemory ? [roomOf(rows[i])] : []),
  ];
  const colourAt = ({index}) => themed(rows[index]?.standing === "unfit" ? "red" : "faint");
  const figure = addFigure(parent, caption, [...hints, plugins[0]?.hint], className);
  const legend = element(figure, "div", {className: "legend"});
  for (const {label, colour} of parts) addSwatch(legend, label).style.background = colour;
  addChart(figure, lie ? Math.max(150, 60 + 20 * rows.length) : 220, {
    type: "bar",
    data: {
      labels: rows.map(labels.of),
      datasets: parts.map(({label, colour, values}) => ({
        label,
        data: values.map(value => value / axis.size),
        backgroundColor: colour,
        categoryPercentage: 1,
        barPercentage: rows.length > 128 ? 1 : 0.8,
        maxBarThickness: 60,
      })),
    },
    options: {
      indexAxis: across,
      interaction: {mode: "index", axis: across, intersect: false},
      scales: {
        [along]: {...axis.options, stacked: true, ticks: {maxRotation: 0}},
        [across]: {
          stacked: true,
          grid: {display: false},
          title: {display: true, text: labels.title},
          ticks: {autoSkip: !lie, autoSkipPadding: 12, maxRotation: 0, color: colourAt},
        },
      },
      plugins: {legend: {display: false}, tooltip: tipsFrom(describe)},
    },
    plugins,
  });
}
