// The timeline of one step: a rank's streams, its memory, and several ranks side by side.
"use strict";

// Returns the function that draws them.
function timelinesOf({otherData, traceEvents}, gpus) {
  const tracks = readTracks(traceEvents),
    colours = coloursOfKinds(tracks);
  const time = axisFor("time", "seconds", [otherData.length_s]),
    timeOf = microseconds => (microseconds * MICROSECOND) / time.size;
  const zoom = newZoom(otherData.length_s / time.size);
  const names = tracks.flatMap(track => [...track.streams.values()].map(({name}) => name));
  const labelPixels = Math.max(64, 36 + 7 * greatest(names.map(name => name.length)));

  // All charts have the same margins, so that their times line up.
  const optionsWith = y => ({
    layout: {autoPadding: false},
    events: [],
    plugins: {legend: {display: false}},
    scales: {
      x: {
        type: "linear",
        title: time.options.title,
        ...zoom.range,
        ticks: {includeBounds: false, maxRotation: 0, autoSkipPadding: 12},
      },
      y: {
        ...y,
        afterFit: axis => {
          axis.width = labelPixels;
        },
      },
    },
  });

  function paintLanes({ctx, chartArea: area, scales: {x, y}}, lanes) {
    lanes.forEach(({events}, place) => {
      const top = y.getPixelForValue(place - 0.4),
        height = y.getPixelForValue(place + 0.4) - top;
      for (const {ts, dur, cat} of events) {
        if (timeOf(ts) > x.max || timeOf(ts + dur) < x.min) continue;
        const left = Math.max(area.left, x.getPixelForValue(timeOf(ts))),
          width = Math.min(area.right, x.getPixelForValue(timeOf(ts + dur))) - left;
        const thinnest = events.length < area.width / 4 ? 1 : 0.2; // rare events stay in sight
        ctx.fillStyle = colours.get(cat);
        ctx.fillRect(left, top, width > 4 ? width - 0.5 : Math.max(width, thinnest), height);
      }
    });
  }

  function addLanes(figure, lanes, title) {
    const legend = element(figure, "div", {className: "legend"}),
      kinds = kindsIn(lanes);
    for (const [kind, colour] of colours)
      if (kinds.has(kind)) addSwatch(legend, kind).style.background = colour;
    const chart = addChart(figure, 60 + (lanes.length > 8 ? 18 : 28) * lanes.length, {
      type: "scatter",
      data: {datasets: []},
      options: optionsWith({
        type: "linear",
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
      plugins: [{id: "lanes", afterDraw: drawn => paintLanes(drawn, lanes)}],
    });
    addTips(chart.canvas, ({offsetX, offsetY, buttons}) => {
      const {x, y} = chart.scales,
        [from, to] = [offsetX - 1, offsetX + 1].map(pixel => x.getValueForPixel(pixel));
      const event = lanes[Math.round(y.getValueForPixel(offsetY))]?.events.find(
        ({ts, dur}) => timeOf(ts) <= to && timeOf(ts + dur) >= from,
      );
      return event && !buttons && offsetX >= x.left ? describeEvent(event) : [];
    });
    zoom.attach(chart);
  }

  function addMemory(figure, track) {
    const {overhead_bytes, capacity_bytes} = gpus[track.id];
    const values = track.memory.map(({args}) => args.bytes + overhead_bytes),
      axis = axisFor("memory", "bytes", values);
    const plugins = capacityMarks("y", axis, [{bytes: capacity_bytes ?? NaN}], values);
    const area = (label, colour, levels) => ({
      label,
      data: track.memory.map(({ts}, i) => ({x: timeOf(ts), y: levels[i] / axis.size})),
      showLine: true,
      stepped: "before",
      fill: true,
      pointRadius: 0,
      borderWidth: 1.5,
      borderColor: colour,
      backgroundColor: `${colour}44`,
    });
    const datasets = [
      area(
        MEMORY.rest,
        COLOURS.slate,
        values.map(() => overhead_bytes),
      ),
      {...area("tensors", COLOURS.blue, values), fill: "-1"},
    ];
    const legend = element(figure, "div", {className: "legend"});
    for (const {label, borderColor} of datasets)
      addSwatch(legend, label).style.background = borderColor;
    const hints = [`together at most ${human(greatest(values), "bytes")}`, plugins[0]?.hint];
    element(legend, "span", {textContent: hints.filter(Boolean).join("; ")});
    const options = optionsWith(axis.options);
    zoom.attach(addChart(figure, 170, {type: "scatter", data: {datasets}, options, plugins}));
  }

  const kernelLanes = tracks.map(track => ({
    name: track.id,
    events: [...track.streams.values()].find(({name}) => name === "compute")?.events ?? [],
  }));

  // The timeline opens on the rank that lacks most memory, or else on the first.
  const excessOf = ({id, memory}) =>
    greatest(memory.map(({args}) => args.bytes)) +
    gpus[id].overhead_bytes -
    gpus[id].capacity_bytes;
  const usualTrack = tracks.reduce((worst, track) =>
    excessOf(track) > Math.max(0, excessOf(worst)) ? track : worst,
  );

  return (parent, redraw) => {
    const track = chosen("rank", tracks, usualTrack);
    const figure = addFigure(parent, "Timeline", ["drag to zoom"], "wide"),
      controls = element(figure, "div", {className: "controls"});
    addMenu(controls, "Of", "rank", tracks, track, redraw);
    zoom.begin(controls);
    if (track.streams.size > 0) addLanes(figure, [...track.streams.values()], "stream");
    if (track.memory.length > 0) addMemory(figure, track);
    if (tracks.length > 1 && kernelLanes.some(lane => lane.events.length > 0)) {
      const sideBySide = addFigure(
        parent,
        "Compute streams side by side",
        ["gaps are waiting"],
        "wide",
      );
      addLanes(sideBySide, kernelLanes, "rank");
    }
  };
}
