// One figure against a swept key, with its range, the ties and the points that do not fit.
"use strict";

// Series differ in shape and dash too, and stand a little apart, so that none hides another.
const SERIES_STYLES = [
  {shape: "circle", dash: []},
  {shape: "rect", dash: [7, 7]},
  {shape: "triangle", dash: [3, 8]},
  {shape: "rectRot", dash: [2, 15]},
];

function seriesStyle(i) {
  const {shape, dash} = SERIES_STYLES[i % SERIES_STYLES.length],
    colour = Object.values(COLOURS)[i];
  return {
    pointStyle: shape,
    borderDash: dash,
    borderDashOffset: 5 * i,
    borderWidth: 2,
    borderColor: colour,
    backgroundColor: i < SERIES_STYLES.length ? colour : themed("card"),
    order: MOST_SERIES - i, // dashed lines lie on the solid one
  };
}

const RANGE_WHISKERS = {
  id: "ranges",
  hint: "error bars should hold 8 of 10 real runs",
  beforeDatasetsDraw(chart) {
    const {ctx, scales} = chart;
    ctx.save();
    ctx.globalAlpha = 0.45;
    ctx.lineWidth = 1.5;
    chart.data.datasets.forEach(({data, borderColor, hasRanges}, i) => {
      ctx.strokeStyle = borderColor;
      for (const {x, range} of hasRanges && chart.isDatasetVisible(i) ? data : []) {
        const at = scales.x.getPixelForValue(x),
          ends = range.map(end => scales.y.getPixelForValue(end));
        if (ends.length > 0) strokeLine(ctx, [at, ends[0]], [at, ends[1]]);
        if (data.length <= 40) ends.forEach(end => strokeLine(ctx, [at - 3, end], [at + 3, end]));
      }
    });
    ctx.restore();
  },
};

// The datasets that set some of the dots apart.
function markings(dots, onLines) {
  const isDense = dots.length > 100;
  const having = standing => dots.filter(({row}) => row.standing === standing);
  const ring = {pointHoverRadius: 9, backgroundColor: "transparent", borderColor: themed("ink")};
  return [
    {...ring, label: "best", data: having("best"), pointRadius: 9, borderWidth: 2.5},
    {
      ...ring,
      label: "tied with the best",
      data: having("tie"),
      pointRadius: isDense ? 4 : 7.5,
      borderColor: themed("faint"),
      borderWidth: 1,
    },
    {
      label: "does not fit",
      data: having("unfit"),
      pointStyle: "crossRot",
      pointRadius: isDense ? 2 : 6,
      borderWidth: isDense ? 1 : 2,
      borderColor: themed("red"),
    },
    {
      label: "other points",
      data: dots.filter(({row}) => fits(row) && !onLines.has(row)),
      pointRadius: isDense ? 1.5 : 3,
      borderWidth: 0,
      backgroundColor: `${COLOURS.slate}aa`,
      order: MOST_SERIES + 1,
    },
  ];
}

function addCurves(parent, view, column) {
  const {across, holds} = view,
    split = view.split.levels.length <= MOST_SERIES ? view.split : NO_KEY;
  const rows = heldRows(timed, holds).filter(row => !isNaN(valueOf(row, column.name)));
  const caption = `${capitalised(column.title)} by ${across.title}`;
  if (rows.length === 0) {
    addFigure(parent, caption, [heldHint(holds), "no point here has this result"]);
    return;
  }
  const lines = [...bestInCells(rows, view, split).values()].map(cells => [...cells.values()]),
    onLines = new Set(lines.flat()),
    hasOthers = onLines.size < rows.length;
  const ends = [...onLines].flatMap(row => rangeOf(row, column)),
    values = rows.map(row => valueOf(row, column.name)).concat(ends);
  const isMemory = column.name === "hbm_needed_bytes";
  const x = keyAxis(across, timed),
    y = axisFor(column.title, column.unit, values, {
      mayBeLog: !isMemory,
      fromZero: column.unit === "bytes",
    });
  const shift = Math.min(0.028 * x.span, (0.5 * x.gap) / lines.length);
  const dotOf = row => ({
    row,
    x:
      x.positionOf(row) +
      shift * (split.levels.indexOf(split.levelOf(row)) - (lines.length - 1) / 2),
    y: valueOf(row, column.name) / y.size,
    range: rangeOf(row, column).map(end => end / y.size),
  });
  const series = lines.map((line, i) => ({
    ...seriesStyle(i),
    label: split === NO_KEY ? column.title : `${split.title} ${shorten(split.levels[i].title)}`,
    data: line.map(dotOf).sort((a, b) => a.x - b.x),
    hasRanges: true,
    showLine: across.isNumeric && swept.includes(across) && (isGrid || swept.length <= 2),
    pointRadius: ({raw}) => (raw && !fits(raw.row) ? 0 : line.length > 40 ? 1.5 : 3.5),
  }));
  const dots = rows.map(dotOf),
    datasets = [...series, ...markings(dots, onLines)].filter(({data}) => data.length > 0);
  const marks = dots.map(({x, row}) => ({at: x, bytes: valueOf(row, "hbm_capacity_bytes")}));
  const capacity = isMemory ? capacityMarks("y", y, marks, values) : [];
  const hints = [
    heldHint(holds),
    hasOthers && `coloured points are ${freeHint(holds)}`,
    least(ends) < greatest(ends) && RANGE_WHISKERS.hint,
    isMemory && "with context and NCCL's buffers",
    capacity[0]?.hint,
  ];
  const legend = {
    labels: {
      usePointStyle: true,
      boxWidth: 7,
      boxHeight: 7,
      sort: (a, b) => a.datasetIndex - b.datasetIndex,
    },
  };
  const legendPixels = 8 * datasets.length * (parent.clientWidth < 600 ? 2 : 1);
  addChart(addFigure(parent, caption, hints), 250 + legendPixels, {
    type: "scatter",
    data: {datasets},
    options: {
      interaction: {mode: "nearest", intersect: false},
      scales: {
        x: x.options,
        y: {
          suggestedMax: greatest(values) / y.size,
          ...y.options,
          ...(!isMemory && {
            suggestedMin: Math.min(least(values), 0.95 * greatest(values)) / y.size,
          }),
        },
      },
      plugins: {legend, tooltip: tipsFrom(({raw}) => describePoint(raw.row, column))},
    },
    plugins: [RANGE_WHISKERS, ...capacity],
  });
}
