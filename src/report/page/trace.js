// Reads the page's trace, which is in Chrome's format, and gives each kind of work a colour.
"use strict";

const MICROSECOND = 1e-6;

// A track is a rank, with its `streams` of events and the counts of its `memory`.
function readTracks(records) {
  const tracks = new Map();
  for (const record of records) {
    const {ph, pid, tid, name, args} = record,
      track = tracks.get(pid);
    if (name === "process_name" && ph === "M")
      tracks.set(pid, {id: `${args.rank}`, title: args.name, streams: new Map(), memory: []});
    else if (name === "thread_name" && ph === "M")
      track.streams.set(tid, {name: args.name, events: []});
    else if (ph === "X") track.streams.get(tid).events.push(record);
    else if (ph === "C") track.memory.push(record);
  }
  return [...tracks.values()];
}

const kindsIn = lanes => new Set(lanes.flatMap(lane => lane.events.map(event => event.cat)));

// Maps the kinds in all tracks to colours. The common ones have the same on every page.
function coloursOfKinds(tracks) {
  const usual = new Map([
    ["forward", COLOURS.blue],
    ["backward", COLOURS.sky],
    ["recompute", COLOURS.cyan],
    ["optimizer", COLOURS.green],
    ["copy", COLOURS.grey],
    ["host", COLOURS.slate],
    ["all_gather", COLOURS.orange],
    ["reduce_scatter", COLOURS.purple],
    ["all_reduce", COLOURS.pink],
    ["all_to_all", COLOURS.ochre],
    ["sendrecv", "#c05621"],
  ]);
  const kinds = kindsIn(tracks.flatMap(track => [...track.streams.values()]));
  const GOLDEN_ANGLE = 137.5; // keeps any number of hues apart
  const others = [...kinds]
    .filter(kind => !usual.has(kind))
    .map((kind, i) => [kind, `hsl(${(75 + GOLDEN_ANGLE * i) % 360}, 70%, ${i % 2 ? 62 : 44}%)`]);
  return new Map([...usual, ...others]);
}

function describeEvent({name, cat, ts, dur, args}) {
  const [length, start] = [dur, ts].map(time => human(time * MICROSECOND, "seconds"));
  const lines = [name, `${cat}: ${length}, from ${start}`];
  if (args?.bytes !== undefined) lines.push(human(args.bytes, "bytes"));
  if (args?.algorithm)
    lines.push(`${args.algorithm}/${args.protocol}`, args.group ?? `rank ${args.peer}`);
  return lines;
}
