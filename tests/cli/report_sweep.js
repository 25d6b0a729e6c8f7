// Tests of a sweep's charts, for report_cases.js.
"use strict";

const assert = require("node:assert/strict");

const GIB = 2 ** 30;
const [BLUE, ORANGE, RED] = ["#3b7dc8", "#ed8936", "#c53030"];

module.exports = ({test, tab, see, texts, report, near, openEdited, isSound, small}) => {
  const twoKeys = () => report("hsdp", "--sweep", "n_shards=1,3,8,64");
  const threeKeys = () =>
    report(
      "hsdp",
      "--sweep",
      "n_shards=4,8,64",
      "--sweep",
      "platform.nic_bandwidth=100Gbps,400Gbps",
    );
  const range = (count, valueAt) => Array.from({length: count}, (_, i) => valueAt(i)).join();
  const ideal = (...sweeps) =>
    report(
      ...["platform=dgx-h100", "collective.op=all_reduce", "comm.model=ideal"].flatMap(set => [
        "--set",
        set,
      ]),
      ...sweeps.flatMap(sweep => ["--sweep", sweep]),
    );
  const dense = () =>
    ideal(`gpus=${range(20, i => i + 2)}`, `collective.bytes=${range(100, i => (i + 1) * 1e6)}`);
  const timesOf = points => points.map(({time_s}) => time_s).filter(Boolean);

  test("sweeps of all kinds are drawn, and their tables sort", async () => {
    await isSound(twoKeys());
    await isSound(threeKeys());
    await isSound(dense());
    await isSound(
      report(
        "unet",
        "--sweep",
        "n_shards=[[2,4],[4,2]]",
        "--set",
        "shard_dim=[2,3]",
        "--set",
        "model.problem_scale=7",
      ),
    );
    await isSound(
      report("search", ...small, "--set", "train.global_batch=8", "--set", "tp=1", "--set", "cp=1"),
    );
  });

  test("time is drawn by key, and its parts add up", async () => {
    const {file, points} = twoKeys();
    await tab.open(file);
    const {axes, series} = await see.chart("Time by n_shards");
    assert.deepEqual(axes, ["n_shards, log scale", "time (s)"]);
    near(series["shard_dim 1"], timesOf(points.filter(point => point.shard_dim === 1)));
    const parts = Object.values((await see.chart("Where the time goes")).series);
    near(
      parts.reduce((sums, part) => sums.map((sum, i) => sum + part[i])),
      timesOf(points),
    );
  });

  test("a third key is held at a value", async () => {
    const {file, points, verdict} = threeKeys(),
      NIC = "platform.nic_bandwidth";
    await tab.open(file);
    assert.equal(
      (await see.menus())[`hold.${NIC}`],
      `${(points[verdict[0].best][NIC] * 8) / 1e9} Gb/s`,
    );
    await see.choose(`hold.${NIC}`, "100 Gb/s");
    const slow = points.filter(point => point[NIC] === 100e9 / 8),
      {series, hint} = await see.chart("Time by n_shards");
    near(series["shard_dim 0"], timesOf(slow.filter(point => point.shard_dim === 0)));
    assert.match(hint, /at nic_bandwidth 100 Gb\/s/);
    const cells = (await texts(".cell")).map(parseFloat);
    near(cells, timesOf(slow.sort((a, b) => a.shard_dim - b.shard_dim)), 0.005);
    assert.equal((await see.chart("Where the time goes")).series.computing.length, slow.length);
    await see.choose(`hold.${NIC}`, "any (the best)");
    assert.match((await see.chart("Time by n_shards")).hint, /the best over nic_bandwidth/);
  });

  test("so is a second key of more than 8 values, while the heat map has them all", async () => {
    const {file, points} = dense();
    await tab.open(file);
    await see.choose("hold.gpus", "5");
    const times = timesOf(points.filter(({gpus}) => gpus === 5));
    near((await see.chart("Time by bytes")).series.time, times, 1e-12); // a log scale, in seconds
    assert.equal((await texts(".cell")).length, 2000);
    assert.equal((await texts("#points tbody tr:not(.remark)")).length, 100);
  });

  test("after Back, menus and charts agree", async () => {
    const {file, points} = twoKeys();
    await tab.open(file);
    await see.choose("show", "MFU");
    await see.choose("by", "shard_dim");
    await tab.leave();
    await tab.back();
    const {show, by} = await see.menus();
    assert.deepEqual([show, by], ["MFU", "shard_dim"]);
    const percents = points.filter(point => point.n_shards === 8).map(({mfu}) => 100 * mfu);
    near((await see.chart("MFU by shard_dim")).series["n_shards 8"], percents);
  });

  test("the plots' excess of memory is the message's", async () => {
    const {file, points} = twoKeys();
    await tab.open(file);
    const excess = Number(points[0].message.match(/([\d.]+) GiB too much/)[1]),
      capacity = points[0].hbm_capacity_bytes / GIB;
    const {series} = await see.chart("Memory needed by n_shards");
    near(series["does not fit"][0] - capacity, excess, 0.05);
    const parts = Object.values((await see.chart("What fills the fullest GPU")).series);
    near(parts.reduce((sum, part) => sum + part[0], 0) - capacity, excess, 0.05);
    near(
      Math.min(...(await see.valuesPainted("Memory needed by n_shards", "y", RED))),
      capacity,
      1.5,
    );
    assert.equal(
      (await texts(".cell.unfit")).length,
      points.filter(({status}) => status === "oom").length,
    );
  });

  test("where the capacity is swept, each point has its own mark", async () => {
    await tab.open(report(...small, "--sweep", "platform.gpu_memory=8GiB,12GiB").file);
    const marks = await see.valuesPainted("Memory needed by gpu_memory", "y", RED);
    near([Math.min(...marks), Math.max(...marks)], [8, 12], 0.2);
  });

  test("ranges are drawn", async () => {
    const {file, points} = twoKeys();
    await tab.open(file);
    const own = points.filter(point => point.shard_dim === 1 && point.time_s);
    const painted = await see.valuesPainted("Time by n_shards", "y", ORANGE);
    near(Math.max(...painted), Math.max(...own.map(point => point.time_high_s)), 0.03);
    near(Math.min(...painted), Math.min(...own.map(point => point.time_low_s)), 0.03);
  });

  test("ties are drawn", async () => {
    const {file, points, verdict} = report("hsdp"),
      {best, ties, reason} = verdict[0];
    await tab.open(file);
    const {series} = await see.chart("Time by n_shards");
    near(series.best, points[best].time_s);
    near(series["tied with the best"].sort(), timesOf(ties.map(tie => points[tie])).sort());
    assert.equal((await texts(".cell.tie")).length, ties.length);
    assert.deepEqual(await texts(".verdict"), [reason]);
  });

  test("a heat map shows 1% as slight, and a factor of 2 as stark", async () => {
    const spreadOfRed = async bytes => {
      await tab.open(
        ideal(`collective.bytes=1000MB,${bytes}`, "platform.intra_latency=1us,2us").file,
      );
      const reds = (await see.elements(".cell")).map(cell =>
        Number(cell.backgroundColor.match(/\d+/)),
      );
      return Math.max(...reds) - Math.min(...reds);
    };
    assert((await spreadOfRed("1010MB")) < 15);
    assert((await spreadOfRed("2000MB")) > 150);
  });

  test("numeric axes are to scale", async () => {
    const sharesOf = async values => {
      await tab.open(ideal(`collective.bytes=${values}`).file);
      const {pixelsAcross, axes} = await see.chart("Time by bytes"),
        [first] = pixelsAcross.time;
      return [
        axes[0],
        pixelsAcross.time.map(x => (x - first) / (pixelsAcross.time.at(-1) - first)),
      ];
    };
    const [plain, shares] = await sharesOf("10MB,20MB,50MB"),
      [log, logShares] = await sharesOf("1MB,10MB,100MB,10000MB");
    assert.deepEqual([plain, log], ["bytes", "bytes, log scale"]);
    near(shares, [0, 0.25, 1]);
    near(logShares, [0, 0.25, 0.5, 1]);
  });

  test("coinciding series stay visible", async () => {
    // One node does not use its NICs, so both lines are level and equal.
    const sweeps = ["platform.nic_bandwidth=100Gbps,200Gbps,400Gbps", "platform.nics_per_node=4,8"];
    await tab.open(ideal("collective.bytes=1MB", ...sweeps).file);
    const {series, pixelsAcross} = await see.chart("Time by nic_bandwidth");
    near(series["nics_per_node 4"], series["nics_per_node 8"]);
    assert(pixelsAcross["nics_per_node 8"][0] - pixelsAcross["nics_per_node 4"][0] > 7);
    for (const colour of [BLUE, ORANGE])
      assert((await see.valuesPainted("Time by nic_bandwidth", "x", colour)).length > 120, colour);
  });

  test("a column that the script has never heard of can be drawn", async () => {
    const page = twoKeys();
    await openEdited(page, html =>
      html.replace(/data-name="worst_step_s"([^>]*)>[^<]*/, 'data-name="novel_s"$1>novel_s'),
    );
    await see.choose("show", "novel_s");
    const expected = page.points.filter(point => point.shard_dim === 0 && point.time_s);
    near(
      (await see.chart("novel_s by n_shards")).series["shard_dim 0"],
      expected.map(point => point.worst_step_s),
    );
  });

  test("without Chart.js, the table sorts and the heat map is there", async () => {
    await openEdited(twoKeys(), html => html.replace(/<script>\n.*?\n<\/script>/s, ""));
    assert.deepEqual(await see.captions(), []);
    assert.equal((await texts(".cell")).length, 8);
    const [rising] = await see.sortedTimes();
    assert(rising[0] < rising[5]);
  });
};
