// The charts of one point: its timeline, from a trace of some ranks, and bars for its ranks.
"use strict";

(() => {
  const section = document.getElementById("point"),
    parent = document.getElementById("point-charts");
  if (!section || !HAS_CHARTS) return;
  const COLOURS = {
    forward: PALETTE[0],
    backward: "#7fb2e5",
    recompute: PALETTE[4],
    optimizer: PALETTE[2],
    copy: "#8b97a5",
    host: "#4a5568",
    all_gather: PALETTE[1],
    reduce_scatter: PALETTE[3],
    all_reduce: PALETTE[6],
    all_to_all: PALETTE[5],
    sendrecv: "#c05621",
    broadcast: "#9c4221",
    reduce: "#553c9a",
  };
  const LABEL_PIXELS = 110,
    MICROSECOND = 1e-6;
  const tip = element(document.body, "div", {id: "tip", hidden: true});
  const zoomable = new Set();

  function readTracks(records) {
    const tracks = new Map();
    for (const record of records) {
      const {ph, pid, tid, name, args} = record,
        track = tracks.get(pid);
      if (name === "process_name" && ph === "M")
        tracks.set(pid, {...args, streams: new Map(), memory: []});
      else if (name === "thread_name" && ph === "M")
        track.streams.set(tid, {name: args.name, events: []});
      else if (ph === "X") track.streams.get(tid).events.push(record);
      else if (ph === "C") track.memory.push(record);
    }
    return [...tracks.values()];
  }

  function describe({name, cat, ts, dur, args}) {
    const lines = [
      name,
      `${cat}: ${human(dur * MICROSECOND, "seconds")}, from ${human(ts * MICROSECOND, "seconds")}`,
    ];
    if (args?.algorithm)
      lines.push(
        `${human(args.bytes, "bytes")}, ${args.algorithm}/${args.protocol}`,
        args.group ?? `rank ${args.peer}`,
      );
    return lines.join("\n");
  }

  function zoom(min, max) {
    for (const chart of zoomable) {
      Object.assign(chart.options.scales.x, {min, max});
      chart.update();
    }
  }

  // Dragging zooms all the timelines, and a double click undoes it.
  function makeZoomable(chart, length) {
    const timeAt = event =>
      Math.min(length, Math.max(0, chart.scales.x.getValueForPixel(event.offsetX)));
    let pressed = null;
    zoomable.add(chart);
    chart.canvas.onmousedown = event => {
      pressed = event;
    };
    chart.canvas.onmouseup = event => {
      const ends =
        pressed && Math.abs(event.offsetX - pressed.offsetX) > 4
          ? [pressed, event].map(timeAt)
          : [];
      if (least(ends) < greatest(ends)) zoom(least(ends), greatest(ends));
      pressed = null;
    };
    chart.canvas.ondblclick = () => zoom(0, length);
  }

  function drawLanes({ctx, chartArea: area, scales: {x, y}}, lanes, timeOf) {
    ctx.save();
    ctx.beginPath();
    ctx.rect(area.left, area.top, area.width, area.height);
    ctx.clip();
    lanes.forEach(({events}, place) => {
      const top = y.getPixelForValue(place - 0.4),
        height = y.getPixelForValue(place + 0.4) - top;
      for (const {ts, dur, cat} of events) {
        const left = x.getPixelForValue(timeOf(ts)),
          width = x.getPixelForValue(timeOf(ts + dur)) - left;
        ctx.fillStyle = COLOURS[cat];
        ctx.fillRect(
          left,
          top,
          width > 4 ? width - 0.5 : Math.max(width, cat === "sendrecv" ? 1 : 0.2),
          height,
        );
      }
    });
    ctx.restore();
  }

  function showEventsOnHover({canvas, scales}, lanes, timeOf) {
    canvas.onmouseleave = () => {
      tip.hidden = true;
    };
    canvas.onmousemove = ({offsetX, offsetY, clientX, clientY}) => {
      const [from, to] = [offsetX - 1, offsetX + 1].map(pixel => scales.x.getValueForPixel(pixel));
      const event = lanes[Math.round(scales.y.getValueForPixel(offsetY))]?.events.find(
        ({ts, dur}) => timeOf(ts) <= to && timeOf(ts + dur) >= from,
      );
      tip.hidden = !event;
      if (!event) return;
      tip.textContent = describe(event);
      tip.style.left = `${Math.min(clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
      tip.style.top = `${clientY + 16}px`;
    };
  }

  // All timelines have the same margins, so that their times line up.
  const timeOptions = (time, y) => ({
    layout: {autoPadding: false},
    scales: {
      x: {
        ...time.options,
        min: 0,
        max: time.length,
        ticks: {includeBounds: false, maxRotation: 0, align: "inner"},
      },
      y: {
        ...y,
        afterFit: axis => {
          axis.width = LABEL_PIXELS;
        },
      },
    },
  });

  function addLanes(figure, lanes, title, time) {
    const kinds = new Set(lanes.flatMap(lane => lane.events.map(event => event.cat)));
    const chart = addChart(figure, 90 + (lanes.length > 8 ? 18 : 28) * lanes.length, {
      type: "scatter",
      data: {
        datasets: Object.keys(COLOURS)
          .filter(kind => kinds.has(kind))
          .map(kind => ({label: kind, data: [], backgroundColor: COLOURS[kind], borderWidth: 0})),
      },
      options: {
        ...timeOptions(time, {
          min: -0.5,
          max: lanes.length - 0.5,
          reverse: true,
          grid: {display: false},
          title: {display: true, text: title},
          afterBuildTicks: axis => {
            axis.ticks = lanes.map((_, value) => ({value}));
          },
          ticks: {autoSkip: false, callback: place => lanes[place].name},
        }),
        plugins: {legend: {onClick: null}},
      },
      plugins: [{id: "lanes", afterDatasetsDraw: drawn => drawLanes(drawn, lanes, time.of)}],
    });
    showEventsOnHover(chart, lanes, time.of);
    makeZoomable(chart, time.length);
  }

  function addMemory(figure, track, time) {
    const values = track.memory.map(({args}) => args.bytes),
      axis = axisFor("memory", "bytes", values);
    const plugins = capacityLine("y", axis, capacityOf("point"), values);
    makeZoomable(
      addChart(figure, 170, {
        type: "scatter",
        data: {
          datasets: [
            {
              data: track.memory.map(({ts}, i) => ({x: time.of(ts), y: values[i] / axis.size})),
              showLine: true,
              stepped: "before",
              fill: true,
              pointRadius: 0,
              borderWidth: 1.5,
              borderColor: PALETTE[0],
              backgroundColor: `${PALETTE[0]}22`,
            },
          ],
        },
        options: {
          ...timeOptions(time, axis.options),
          plugins: {legend: {display: false}, tooltip: {enabled: false}},
        },
        plugins,
      }),
      time.length,
    );
  }

  function addTimelines({otherData, traceEvents}) {
    const tracks = readTracks(traceEvents),
      time = axisFor("time", "seconds", [otherData.length_s]);
    time.length = otherData.length_s / time.size;
    time.of = microseconds => (microseconds * MICROSECOND) / time.size;
    const figure = addFigure(parent, "Timeline", "drag to zoom, double-click to undo", "wide");
    const controls = element(figure, "div", {className: "controls"}),
      plots = element(figure, "div");
    const show = index => {
      plots.querySelectorAll("canvas").forEach(canvas => zoomable.delete(Chart.getChart(canvas)));
      clearFigures(plots);
      if (tracks[index].streams.size > 0)
        addLanes(plots, [...tracks[index].streams.values()], "stream", time);
      if (tracks[index].memory.length > 0) addMemory(plots, tracks[index], time);
      zoom(0, time.length);
    };
    addChoice(
      controls,
      "Of",
      tracks.map(track => track.name),
      0,
      show,
    );
    show(0);
    const kernelsOf = track =>
      [...track.streams.values()].find(({name}) => name === "compute")?.events ?? [];
    const lanes = tracks.map(track => ({name: `${track.rank}`, events: kernelsOf(track)}));
    if (lanes.length > 1 && lanes.some(lane => lane.events.length > 0))
      addLanes(
        addFigure(parent, "Compute streams side by side", "gaps are waiting", "wide"),
        lanes,
        "rank",
        time,
      );
  }

  function addRankBars(caption, parts, title, capacity) {
    const table = tables.get("ranks");
    if (!Object.keys(parts).some(table.column)) return;
    const areFolded = table.rows.some(row => valueOf(row, "ranks") > 1);
    const isAlone = !table.column("peak_hbm_bytes");
    addStackedBars(
      addFigure(parent, caption, areFolded ? "equal ranks share a bar" : "", isAlone ? "wide" : ""),
      table,
      table.rows,
      {parts, title, capacity, labelTitle: "rank", labelOf: row => textOf(row, "rank")},
    );
  }

  const trace = JSON.parse(document.getElementById("trace")?.textContent ?? "null");
  if (trace?.otherData.length_s > 0) addTimelines(trace);
  addRankBars("Time of each rank", TIME_PARTS, "time");
  addRankBars("Peak memory of each rank", MEMORY_PARTS, "memory", capacityOf("point"));
})();
