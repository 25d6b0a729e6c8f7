// What the charts share: colours, value axes, tips and the mark of a GPU's capacity.
"use strict";

const HAS_CHARTS = typeof Chart !== "undefined";

// These show on a light page and on a dark one. The other colours are the style sheet's.
const COLOURS = {
  blue: "#3b7dc8",
  orange: "#ed8936",
  green: "#38a169",
  purple: "#8f6bdc",
  cyan: "#0bb5c9",
  ochre: "#b7791f",
  pink: "#d9559a",
  slate: "#718096",
  sky: "#8dbcea",
  grey: "#aab3bf",
};
const themed = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

function logAxis(title, unit, low, high) {
  const step = unit === "bytes" ? 2 : 10,
    powerOf = value => Math.log(value) / Math.log(step);
  const first = Math.floor(powerOf(low)),
    last = Math.ceil(powerOf(high)),
    stride = Math.ceil((last - first) / 8);
  const ticks = Array.from({length: Math.floor((last - first) / stride) + 1}, (_, i) => ({
    value: step ** (first + i * stride),
  }));
  return {
    type: "logarithmic",
    min: step ** first,
    max: step ** last,
    title: {display: true, text: `${title}, log scale`},
    afterBuildTicks: axis => {
      axis.ticks = ticks;
    },
    ticks: {callback: value => human(value, unit)},
  };
}

// Options for an axis, and the `size` by which its values must be divided.
function axisFor(title, unit, values, {mayBeLog = false, fromZero = true} = {}) {
  const low = least(values),
    high = greatest(values);
  if (mayBeLog && low > 0 && high > 50 * low)
    return {size: 1, options: logAxis(title, unit, low, high)};
  const {size, name} = unit === "plain" ? MULTIPLES.plain[0] : multipleFor(high, unit);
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

// Chart.js would cut a long tip off at the canvas's edge. `linesOf` is given the hovered item.
const tipsFrom = linesOf => ({
  enabled: false,
  external({chart, tooltip}) {
    const {left, top} = chart.canvas.getBoundingClientRect();
    const lines = tooltip.opacity > 0 ? linesOf(tooltip.dataPoints[0]) : [];
    showTip(lines, left + tooltip.caretX, top + tooltip.caretY);
  },
});

function addChart(figure, height, config) {
  Object.assign(Chart.defaults, {
    animation: false,
    maintainAspectRatio: false,
    color: themed("faint"),
    borderColor: themed("line"),
  });
  Chart.defaults.font.family = "system-ui, sans-serif";
  Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 10, boxHeight: 10});
  const plot = element(figure, "div", {className: "plot"});
  plot.style.height = `${height}px`;
  const canvas = element(plot, "canvas", {role: "img", ariaLabel: figure.firstChild.textContent});
  return new Chart(canvas, config);
}

function strokeLine(ctx, from, to) {
  ctx.beginPath();
  ctx.moveTo(...from);
  ctx.lineTo(...to);
  ctx.stroke();
}

// Plugins that mark the GPUs' capacity along the axis `along`, unless that would dwarf `values`.
// `marks` are {bytes, at}, with `at` on the other axis. If all agree, one line is ruled.
function capacityMarks(along, axis, marks, values) {
  const shown = marks.filter(({bytes}) => bytes < 4 * greatest(values));
  if (shown.length === 0) return [];
  const most = greatest(shown.map(({bytes}) => bytes));
  const isCommon = marks.every(({bytes}) => bytes === most);
  const place = (across, pixel) => (along === "y" ? [across, pixel] : [pixel, across]);
  axis.options.suggestedMax = (1.04 * most) / axis.size;
  const afterDatasetsDraw = ({ctx, scales, config}) => {
    const isOnBars = config.type === "bar";
    const other = scales[along === "y" ? "x" : "y"];
    ctx.save();
    for (const {bytes, at} of isCommon ? [shown[0]] : shown) {
      const pixel = scales[along].getPixelForValue(bytes / axis.size);
      const ends = isCommon
        ? [0, 1].map(share => other.getPixelForDecimal(share))
        : [-9, 9].map(offset => other.getPixelForValue(at) + offset);
      const stroke = (colour, lineWidth) => {
        Object.assign(ctx, {strokeStyle: themed(colour), lineWidth});
        strokeLine(ctx, ...ends.map(end => place(end, pixel)));
      };
      if (isOnBars) stroke("card", 4); // a rim, so that it shows on any bar
      stroke("red", 1.5);
    }
    ctx.restore();
  };
  const hint = isCommon
    ? `the red line is the GPU's ${human(most, "bytes")}`
    : "red marks are each GPU's capacity";
  return [{id: "capacity", afterDatasetsDraw, hint}];
}
