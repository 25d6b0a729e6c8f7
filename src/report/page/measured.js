// Predicted against measured time, for a points file that has both.
"use strict";

function addComparison(parent) {
  const rows = timed.filter(row => valueOf(row, "measured.time_s") > 0),
    time = points.column("time_s");
  if (rows.length === 0) return;
  const values = rows.flatMap(row => [
    valueOf(row, "time_s"),
    valueOf(row, "measured.time_s"),
    ...rangeOf(row, time),
  ]);
  const [x, y] = ["measured", "predicted"].map(title =>
    axisFor(title, "seconds", values, {mayBeLog: true}),
  );
  const dots = rows.map(row => ({
    row,
    x: valueOf(row, "measured.time_s") / x.size,
    y: valueOf(row, "time_s") / y.size,
    range: rangeOf(row, time).map(end => end / y.size),
  }));
  const diagonal = [least(values), greatest(values)].map(end => ({
    x: end / x.size,
    y: end / y.size,
  }));
  const describe = ({raw}) =>
    raw.row ? describePoint(raw.row, points.column("measured.time_s")) : [];
  const hints = ["all points", RANGE_WHISKERS.hint];
  addChart(addFigure(parent, "Predicted against measured time", hints, "wide"), 360, {
    type: "scatter",
    data: {
      datasets: [
        {...seriesStyle(0), label: "points", data: dots, hasRanges: true},
        {
          label: "equal",
          data: diagonal,
          showLine: true,
          pointRadius: 0,
          borderWidth: 1,
          borderColor: COLOURS.slate,
        },
      ],
    },
    options: {scales: {x: x.options, y: y.options}, plugins: {tooltip: tipsFrom(describe)}},
    plugins: [RANGE_WHISKERS],
  });
}
