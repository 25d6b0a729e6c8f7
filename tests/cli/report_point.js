// Tests of the section on one point, for report_cases.js.
"use strict";

const assert = require("node:assert/strict");

module.exports = ({test, tab, see, texts, report, near, openEdited, isSound, small}) => {
  const pipeline = () => report(...small, "--set", "pp=2", "--set", "train.grad_accum=4");
  const tooBig = () => report("hsdp", "--sweep", "n_shards=1,8", "--point", "1");
  const spanOf = async caption => (await see.chart(caption)).span;

  // From one share of the timeline's width to another. Returns the selection just before the end.
  async function drag(from, to) {
    const {left, width, y} = await see.areaOf("Timeline"),
      at = share => ({x: left + share * width, y});
    await tab.mouse("Moved", at(from));
    await tab.mouse("Pressed", at(from));
    await tab.mouse("Moved", at(to), true);
    const shown = await see.elements(".selection");
    await tab.mouse("Released", at(to));
    return shown.flatMap(box => [box.left, box.right].map(x => (x - left) / width));
  }

  async function legendMatchesLanes() {
    const {legend, pixels} = await see.chart("Timeline");
    assert.equal(new Set(Object.values(legend)).size, Object.keys(legend).length);
    return {legend, painted: Object.keys(legend).filter(kind => pixels[legend[kind]] > 50)};
  }

  test("pages with a point are drawn", async () => {
    await isSound(tooBig());
    await isSound(pipeline());
    assert((await see.captions()).includes("Compute streams side by side"));
    assert.deepEqual(await texts(".verdict"), []);
  });

  test("a page about one point starts with that point and its settings", async () => {
    await tab.open(tooBig().file);
    assert.match((await texts("h2, h3, .verdict, figure, table"))[0], /^Point 1: /);
    assert.deepEqual(await texts(".settings .swept"), ["n_shards 1", "shard_dim 1"]);
    const settings = await see.elements(".settings > div");
    assert(settings.some(({text}) => text === "model llama3-8b"));
    assert(settings.every(({bottom}) => bottom < 500));
    await tab.run(() => document.querySelector("#point summary").click());
    assert((await texts(".settings > div")).includes("platform.nic_bandwidth 400 Gb/s"));
  });

  test("a point's memory is drawn as its message counts it", async () => {
    const {file, points} = tooBig(),
      needed = points[1].hbm_needed_bytes / 2 ** 30;
    await tab.open(file);
    assert((await texts(".alarm"))[0].endsWith(points[1].message));
    assert(
      (await texts("#figures .aside")).includes(points[1].message.match(/[\d.]+ GiB too much/)[0]),
    );
    near(Math.max(...(await see.chart("Timeline", 1)).series.tensors), needed);
    const totalsOf = async caption =>
      Object.values((await see.chart(caption)).series).reduce((sums, part) =>
        sums.map((sum, i) => sum + part[i]),
      );
    near(Math.max(...(await totalsOf("Memory of each rank"))), needed);
    near(await totalsOf("Time of each rank"), Array(64).fill(points[1].time_s));
  });

  test("the timeline shows the selection while dragging", async () => {
    await tab.open(pipeline().file);
    const [, length] = await spanOf("Timeline");
    near(await drag(0.6, 0.4), [0.4, 0.6], 0.005);
    assert.deepEqual(await see.elements(".selection"), []);
    near(await spanOf("Timeline"), [0.4 * length, 0.6 * length], 0.005 * length);
  });

  test("it zooms to the very end, and out again", async () => {
    await tab.open(pipeline().file);
    const [, length] = await spanOf("Timeline");
    await drag(0.9, 1.025); // ends outside the canvas
    const [from, to] = await spanOf("Timeline");
    near(from, 0.9 * length, 0.005 * length);
    assert.equal(to, length);
    await tab.run(() => document.querySelector("#point-charts button").click());
    assert.deepEqual(await spanOf("Timeline"), [0, length]);
  });

  test("it keeps the zoom across ranks, and its legend's colours", async () => {
    await tab.open(pipeline().file);
    const before = await legendMatchesLanes();
    await drag(0.1, 0.8);
    const span = await spanOf("Timeline");
    await see.choose(
      "rank",
      await tab.run(() => document.querySelector("[name=rank] :last-child").text),
    );
    assert.doesNotMatch((await see.menus()).rank, /^rank 0\b/);
    assert.deepEqual(await spanOf("Timeline"), span);
    assert.deepEqual((await see.chart("Timeline", 1)).span, span);
    assert.deepEqual(await spanOf("Compute streams side by side"), span);
    const after = await legendMatchesLanes();
    for (const kind of ["forward", "backward"]) {
      assert.equal(after.legend[kind], before.legend[kind]);
      assert(before.painted.includes(kind) && after.painted.includes(kind), kind);
    }
  });

  test("new kinds of work get colours of their own", async () => {
    await openEdited(pipeline(), html =>
      html
        .replaceAll('"cat":"forward"', '"cat":"novel"')
        .replaceAll('"cat":"backward"', '"cat":"other"'),
    );
    const {painted} = await legendMatchesLanes();
    assert(painted.includes("novel") && painted.includes("other"));
  });
};
