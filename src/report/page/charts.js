// What the charts share: units, colours, frames and stacked bars.
"use strict";

const HAS_CHARTS = typeof Chart !== "undefined";
const RED = "#c53030";
const PALETTE = [
  "#2b6cb0",
  "#ed8936",
  "#38a169",
  "#805ad5",
  "#0bb5c9",
  "#b7791f",
  "#d53f8c",
  "#4a5568",
];
const TIME_PARTS = {compute_s: PALETTE[0], exposed_comm_s: PALETTE[1], idle_s: "#b8c0ca"};
const PHASE_PARTS = {forward_s: PALETTE[0], backward_s: "#7fb2e5", optimizer_s: PALETTE[2]};
const MEMORY_PARTS = {
  param_bytes: PALETTE[0],
  grad_bytes: "#7fb2e5",
  optimizer_bytes: PALETTE[2],
  activation_bytes: PALETTE[1],
  buffer_bytes: "#b8c0ca",
};
const LADDERS = {
  plain: {first: 1, step: 1000, names: ["", "k", "M", "G", "T"]},
  bytes: {first: 1, step: 1024, names: ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]},
  rate: {first: 1, step: 1000, names: ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]},
  seconds: {first: 1e-9, step: 1000, names: ["ns", "us", "ms", "s"]},
  flops: {first: 1e9, step: 1000, names: ["GFLOP/s", "TFLOP/s", "PFLOP/s"]},
  fraction: {first: 0.01, step: 1, names: ["%"]},
};

const greatest = values => values.reduce((most, value) => (value > most ? value : most), -Infinity);
const least = values => -greatest(values.map(value => -value));
const unitOf = column => (column.name === "mfu" ? "fraction" : column.unit);
const capacityOf = section => Number(document.getElementById(section).dataset.capacity);

// The multiple of a unit that suits `value`.
function scaleFor(value, unit) {
  const {first, step, names} = LADDERS[unit];
  let power = 0;
  while (power + 1 < names.length && value >= first * step ** (power + 1)) power++;
  return {size: first * step ** power, name: names[power]};
}

function human(value, unit) {
  if (value === 0) return "0";
  const {size, name} = scaleFor(value, unit);
  return `${Number((value / size).toPrecision(value / size < 1000 ? 3 : 4))} ${name}`.trim();
}

// Options for an axis, and the `size` by which its values must be divided.
function axisFor(title, unit, values, {mayBeLog = false, fromZero = true} = {}) {
  const low = least(values),
    high = greatest(values);
  if (mayBeLog && low > 0 && high > 50 * low) {
    const step = unit === "bytes" ? 2 : 10,
      powerOf = value => Math.log(value) / Math.log(step);
    const first = Math.floor(powerOf(low)),
      last = Math.ceil(powerOf(high));
    const stride = Math.ceil((last - first) / 8);
    const ticks = Array.from({length: Math.floor((last - first) / stride) + 1}, (_, i) => ({
      value: step ** (first + i * stride),
    }));
    return {
      size: 1,
      options: {
        type: "logarithmic",
        min: step ** first,
        max: step ** last,
        title: {display: true, text: `${title}, log scale`},
        afterBuildTicks: axis => {
          axis.ticks = ticks;
        },
        ticks: {callback: value => human(value, unit)},
      },
    };
  }
  const {size, name} = unit === "plain" ? {size: 1, name: ""} : scaleFor(high, unit);
  return {
    size,
    options: {
      type: "linear",
      beginAtZero: fromZero,
      suggestedMin: (0.95 * low) / size, // so that a slight difference does not fill the chart
      title: {display: true, text: name ? `${title} (${name})` : title},
    },
  };
}

function addFigure(parent, caption, hint = "", className = "") {
  const figure = element(parent, "figure", {className});
  element(element(figure, "figcaption", {textContent: caption}), "small", {textContent: hint});
  return figure;
}

function addChart(figure, height, config) {
  const plot = element(figure, "div", {className: "plot"});
  plot.style.height = `${height}px`;
  const canvas = element(plot, "canvas", {
    role: "img",
    ariaLabel: figure.closest("figure").firstChild.textContent,
  });
  return new Chart(canvas, config);
}

function clearFigures(parent) {
  parent.querySelectorAll("canvas").forEach(canvas => Chart.getChart(canvas).destroy());
  parent.replaceChildren();
}

// A plugin that rules a line at the GPU's capacity, unless that would dwarf the data.
function capacityLine(axisName, axis, capacity, values) {
  if (!(capacity < 4 * greatest(values))) return [];
  axis.options.suggestedMax = ((axisName === "y" ? 1.15 : 1.02) * capacity) / axis.size;
  return [
    {
      id: "capacity",
      afterDatasetsDraw({ctx, chartArea: area, scales}) {
        const at = scales[axisName].getPixelForValue(capacity / axis.size),
          isLevel = axisName === "y";
        ctx.save();
        ctx.strokeStyle = ctx.fillStyle = RED;
        ctx.setLineDash([5, 4]);
        ctx.beginPath();
        ctx.moveTo(isLevel ? area.left : at, isLevel ? at : area.top);
        ctx.lineTo(isLevel ? area.right : at, isLevel ? at : area.bottom);
        ctx.stroke();
        ctx.font = `11px ${Chart.defaults.font.family}`;
        const label = `capacity ${human(capacity, "bytes")}`;
        const fitsRight = !isLevel && at + ctx.measureText(label).width + 8 < area.right;
        ctx.textAlign = fitsRight ? "left" : "right";
        ctx.textBaseline = "bottom";
        ctx.strokeStyle = "#fff";
        ctx.lineWidth = 3;
        ctx.setLineDash([]);
        for (const paint of [ctx.strokeText, ctx.fillText])
          paint.call(
            ctx,
            label,
            isLevel ? area.right - 4 : at + (fitsRight ? 4 : -4),
            (isLevel ? at : area.bottom) - 3,
          );
        ctx.restore();
      },
    },
  ];
}

// One bar for each row, stacked from the columns in `parts`.
function addStackedBars(figure, table, rows, {parts, title, labelTitle, labelOf, lies, capacity}) {
  const columns = Object.keys(parts).map(table.column).filter(Boolean);
  const totals = rows.map(row => columns.reduce((sum, {name}) => sum + valueOf(row, name), 0));
  const axis = axisFor(title, columns[0].unit, totals);
  const [along, across] = lies ? ["x", "y"] : ["y", "x"];
  const plugins = capacityLine(along, axis, capacity, totals);
  const isUnfit = ({index}) => rows[index]?.line.className === "unfit";
  return addChart(figure, lies ? Math.max(200, 100 + 19 * rows.length) : 260, {
    type: "bar",
    data: {
      labels: rows.map(labelOf),
      datasets: columns.map(({name, title}) => ({
        label: title,
        data: rows.map(row => valueOf(row, name) / axis.size),
        backgroundColor: parts[name],
        categoryPercentage: 1,
        barPercentage: rows.length > 128 ? 1 : 0.8,
        maxBarThickness: 60,
      })),
    },
    options: {
      indexAxis: across,
      interaction: {mode: "index", axis: across, intersect: false},
      scales: {
        [along]: {...axis.options, stacked: true},
        [across]: {
          stacked: true,
          grid: {display: false},
          title: {display: true, text: labelTitle},
          ticks: {
            autoSkip: !lies,
            autoSkipPadding: 12,
            maxRotation: 0,
            color: tick => (lies && isUnfit(tick) ? RED : Chart.defaults.color),
          },
        },
      },
      plugins: {
        tooltip: {
          callbacks: {
            label: ({dataset, dataIndex, datasetIndex}) =>
              `${dataset.label}: ${textOf(rows[dataIndex], columns[datasetIndex].name)}`,
          },
        },
      },
    },
    plugins,
  });
}

if (HAS_CHARTS) {
  Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, color: "#4a5563"});
  Chart.defaults.font.family = "system-ui, sans-serif";
  Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 10, boxHeight: 10});
}
