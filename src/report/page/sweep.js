// The charts of a sweep, drawn from the table of points.
"use strict";

(() => {
  const MOST_CATEGORIES = 16,
    MOST_BARS = 16,
    LONGEST_LABEL = 28,
    FEW_KEYS = 3;
  const table = tables.get("points"),
    parent = document.getElementById("sweep-charts");
  const timed = table.rows.filter(row => !isNaN(valueOf(row, "time_s")));
  if (table.rows.length < 2 || timed.length === 0) return;

  const fits = row => textOf(row, "status") === "ok";
  const shorten = text =>
    text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}\u2026` : text;
  const capitalised = text => text[0].toUpperCase() + text.slice(1);
  const nameOf = level => shorten(level.text || "unset");

  // Two values may be rounded to the same text, and two lists may have the same product.
  const levelId = ({text, value}) => `${value} ${text}`;

  // A column with its distinct values, in order.
  function keyOf(column) {
    const cells = table.rows.map(row => row.cells.get(column.name));
    const levels = [...new Map(cells.map(cell => [levelId(cell), cell])).values()].sort(
      compareCells,
    );
    const places = new Map(levels.map((level, i) => [levelId(level), i]));
    return {...column, levels, placeOf: row => places.get(levelId(row.cells.get(column.name)))};
  }

  const swept = table.columns
    .filter(({role}) => role === "key")
    .map(keyOf)
    .filter(key => key.levels.length > 1);
  const keys = [...swept]
    .sort((a, b) => b.levels.length - a.levels.length)
    .concat(keyOf({...table.column("point"), title: "point"}));
  const NO_KEY = {title: "nothing", levels: [{text: ""}], placeOf: () => 0};
  const metrics = ["time_s", "samples_per_s", "tokens_per_s", "mfu", "busbw_bytes_per_s"]
    .map(table.column)
    .filter(Boolean);
  const batchesDiffer = new Set(timed.map(row => textOf(row, "global_batch"))).size > 1;
  const view = {
    metric: metrics[batchesDiffer && metrics.length > 1 ? 1 : 0],
    across: keys[0],
    split: swept.length > 1 ? keys[1] : NO_KEY,
    timeParts: TIME_PARTS,
  };

  const settingsOf = row => swept.map(key => `${key.title} ${nameOf(row.cells.get(key.name))}`);
  const describe = row => [
    `#${textOf(row, "point")}: ${textOf(row, "status")}`,
    ...settingsOf(row),
    ...[...metrics, table.column("peak_hbm_bytes")]
      .filter(Boolean)
      .map(({name, title}) => `${title} ${textOf(row, name)}`),
  ];
  const merit = row => (view.metric.name === "time_s" ? -1 : 1) * valueOf(row, view.metric.name);
  const bestFirst = rows => [...rows].sort((a, b) => fits(b) - fits(a) || merit(b) - merit(a));
  const rowTooltips = {
    callbacks: {title: () => "", label: ({raw}) => describe(raw.row)},
    displayColors: false,
  };

  // For each value of `split` and then of `across`, the best row that has them.
  function bestInCells(split) {
    const cells = split.levels.map(() => new Map());
    for (const row of bestFirst(timed).reverse())
      cells[split.placeOf(row)].set(view.across.placeOf(row), row);
    return cells;
  }

  // A few values are spaced evenly, whatever they are.
  function keyAxis(key) {
    const values = key.levels.map(level => level.value);
    if (values.length > MOST_CATEGORIES && !values.some(isNaN)) {
      const {size, options} = axisFor(key.title, key.unit, values, {
        mayBeLog: true,
        fromZero: false,
      });
      return {options, positionOf: row => valueOf(row, key.name) / size};
    }
    return {
      positionOf: key.placeOf,
      options: {
        type: "linear",
        min: -0.5,
        max: values.length - 0.5,
        title: {display: true, text: key.title},
        afterBuildTicks: axis => {
          axis.ticks = values.map((_, value) => ({value}));
        },
        ticks: {callback: place => nameOf(key.levels[place])},
      },
    };
  }

  function addCurves(column, capacity) {
    const hasValue = row => !isNaN(valueOf(row, column.name));
    const rows = timed.filter(hasValue),
      values = rows.map(row => valueOf(row, column.name));
    const x = keyAxis(view.across),
      y = axisFor(column.title, unitOf(column), values, {
        mayBeLog: true,
        fromZero: column.unit === "bytes",
      });
    const pointOf = row => ({x: x.positionOf(row), y: valueOf(row, column.name) / y.size, row});
    const split = view.split.levels.length <= PALETTE.length ? view.split : NO_KEY;
    const lines = bestInCells(split).map(cells => [...cells.values()].filter(hasValue));
    const onLines = new Set(lines.flat()),
      isDense = rows.length > 100;
    const others = rows.filter(row => fits(row) && !onLines.has(row));
    const datasets = [
      {
        label: "does not fit",
        data: rows.filter(row => !fits(row)).map(pointOf),
        pointStyle: "crossRot",
        pointRadius: isDense ? 2 : 6,
        borderWidth: isDense ? 1 : 2,
        borderColor: RED,
        backgroundColor: RED,
        order: isDense ? 3 : 0,
      },
      ...lines.map((line, i) => ({
        label:
          split !== NO_KEY
            ? `${split.title} ${nameOf(split.levels[i])}`
            : others.length > 0
              ? "best"
              : "fits",
        data: line.map(pointOf).sort((a, b) => a.x - b.x),
        showLine: swept.length <= FEW_KEYS && !view.across.levels.some(level => isNaN(level.value)),
        pointRadius: ({raw}) => (raw && !fits(raw.row) ? 0 : line.length > 40 ? 2 : 4),
        borderWidth: 2,
        borderColor: PALETTE[i],
        backgroundColor: PALETTE[i],
        order: 1,
      })),
      {
        label: "other points",
        data: others.map(pointOf),
        pointRadius: isDense ? 1.5 : 3,
        borderWidth: 0,
        backgroundColor: "#8b97a5aa",
        order: 2,
      },
    ].filter(({data}) => data.length > 0);
    const plugins = capacityLine("y", y, capacity, values);
    const caption = column.name === "peak_hbm_bytes" ? "Peak memory" : capitalised(column.title);
    addChart(addFigure(parent, `${caption} by ${view.across.title}`), 270, {
      type: "scatter",
      data: {datasets},
      options: {
        scales: {x: x.options, y: {...y.options, grace: "5%"}},
        plugins: {
          tooltip: rowTooltips,
          legend: {labels: {usePointStyle: true, boxWidth: 7, boxHeight: 7}},
        },
      },
      plugins,
    });
  }

  // From pale for the best (0) to deep blue for the worst (1).
  const shade = badness => `hsl(${170 + 50 * badness}, 55%, ${90 - 58 * badness}%)`;

  function addHeatCell(grid, row, badnessOf, hasRoom) {
    const cell = element(grid, "div", {className: !row ? "absent" : fits(row) ? "" : "oom"});
    if (!row) return;
    cell.title = describe(row).join("\n");
    cell.textContent = hasRoom ? textOf(row, view.metric.name) : "";
    if (!fits(row)) return;
    cell.classList.toggle("winner", row.line.className === "best");
    cell.style.background = shade(badnessOf(row));
    cell.style.color = badnessOf(row) > 0.55 ? "#fff" : "";
  }

  function addHeatMap() {
    const {across, split, metric} = view,
      cells = bestInCells(split);
    const [width, height] = [across.levels.length, split.levels.length];
    const shown = bestFirst(cells.flatMap(line => [...line.values()])).filter(
      row => fits(row) && valueOf(row, metric.name) > 0,
    );
    const [best, worst] = [shown[0], shown.at(-1)];
    const badnessOf = row =>
      Math.log(merit(row) / merit(best)) / Math.log(merit(worst) / merit(best)) || 0;
    const figure = addFigure(
      parent,
      `${capitalised(metric.title)} by ${across.title} and ${split.title}`,
      swept.length > 2 ? "each cell is the best of its points" : "",
      "wide",
    );
    const grid = element(figure, "div", {className: "heat"});
    const rowPixels = Math.max(3, Math.min(32, 400 / height));
    grid.style.gap = width > 100 ? "0" : "";
    grid.style.gridTemplate = `auto repeat(${height}, ${rowPixels}px) / auto repeat(${width}, 1fr)`;
    const labelOf = (key, i, room) =>
      i % Math.ceil(key.levels.length / room) ? "" : nameOf(key.levels[i]);
    element(grid, "div", {className: "title", textContent: split.title});
    element(grid, "div", {className: "title column-title"});
    cells.forEach((line, i) => {
      element(grid, "div", {className: "row-label", textContent: labelOf(split, i, 24)});
      across.levels.forEach((_, j) =>
        addHeatCell(grid, line.get(j), badnessOf, width <= 18 && rowPixels >= 16),
      );
    });
    element(grid, "div");
    across.levels.forEach((_, j) =>
      element(grid, "div", {className: "column-label", textContent: labelOf(across, j, 18)}),
    );
    element(grid, "div", {className: "title column-title", textContent: across.title});
    const legend = element(figure.firstChild, "small");
    if (best) {
      legend.append(textOf(best, metric.name));
      element(legend, "span", {className: "ramp"}).style.background =
        `linear-gradient(90deg, ${[0, 0.5, 1].map(shade)})`;
      legend.append(textOf(worst, metric.name));
    }
    if (grid.querySelector(".oom")) legend.append(best ? "; " : "", "hatched points do not fit");
  }

  function addBreakdown(caption, parts, title, capacity) {
    if (!Object.keys(parts).some(table.column)) return;
    const isCut = timed.length > MOST_BARS,
      isNamed = swept.length > 0 && swept.length <= FEW_KEYS;
    const rows = isCut ? bestFirst(timed).slice(0, MOST_BARS) : timed;
    const hint = isCut
      ? `the best ${MOST_BARS} points`
      : rows.every(fits)
        ? ""
        : "red points do not fit";
    addStackedBars(addFigure(parent, caption, hint), table, rows, {
      parts,
      title,
      capacity,
      lies: true,
      labelTitle: isNamed ? swept.map(key => key.title).join(", ") : "point",
      labelOf: row =>
        isNamed
          ? swept.map(key => nameOf(row.cells.get(key.name))).join(", ")
          : `#${textOf(row, "point")}`,
    });
  }

  function addComparison() {
    const rows = timed.filter(row => valueOf(row, "measured.time_s") > 0);
    if (rows.length === 0) return;
    const values = rows.flatMap(row => [valueOf(row, "time_s"), valueOf(row, "measured.time_s")]);
    const [x, y] = ["measured", "predicted"].map(title =>
      axisFor(title, "seconds", values, {mayBeLog: true}),
    );
    const ends = [least(values), greatest(values)].map(value => ({
      x: value / x.size,
      y: value / y.size,
    }));
    addChart(addFigure(parent, "Predicted against measured time", "", "wide"), 360, {
      type: "scatter",
      data: {
        datasets: [
          {
            label: "points",
            backgroundColor: `${PALETTE[0]}aa`,
            borderWidth: 0,
            data: rows.map(row => ({
              x: valueOf(row, "measured.time_s") / x.size,
              y: valueOf(row, "time_s") / y.size,
              row,
            })),
          },
          {
            label: "equal",
            data: ends,
            showLine: true,
            pointRadius: 0,
            borderWidth: 1,
            borderColor: PALETTE[7],
          },
        ],
      },
      options: {
        scales: {x: x.options, y: y.options},
        plugins: {tooltip: {...rowTooltips, filter: ({raw}) => raw.row}},
      },
    });
  }

  function draw() {
    const memory = table.column("peak_hbm_bytes"),
      capacity = capacityOf("sweep");
    clearFigures(parent);
    if (HAS_CHARTS) {
      addComparison();
      addCurves(view.metric);
      const second = memory ?? metrics.find(metric => metric !== view.metric);
      if (second) addCurves(second, memory && capacity);
    }
    const cellCount = view.across.levels.length * view.split.levels.length;
    if (view.split !== NO_KEY && view.split !== view.across && cellCount <= 20000) addHeatMap();
    if (HAS_CHARTS && memory) {
      addBreakdown("Where the time goes", view.timeParts, "time");
      addBreakdown("What fills the fullest GPU", MEMORY_PARTS, "memory", capacity);
    }
  }

  function addControls() {
    const controls = element(document.body, "div", {className: "controls"});
    parent.before(controls);
    const offer = (label, field, choices, names = choices.map(choice => choice.title)) =>
      addChoice(controls, label, names, choices.indexOf(view[field]), i => {
        view[field] = choices[i];
        draw();
      });
    offer("Show", "metric", metrics);
    offer("by", "across", keys);
    if (swept.length > 1) offer("and", "split", [...keys.slice(0, -1), NO_KEY]);
    if (HAS_CHARTS && table.column("peak_hbm_bytes"))
      offer("Split time by", "timeParts", [TIME_PARTS, PHASE_PARTS], ["activity", "phase"]);
  }

  if (HAS_CHARTS || swept.length > 1) addControls();
  draw();
})();
