// Tests of the page's text, its CSV and its look, for report_cases.js.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");

const EVIL = `</script><img src=x onerror=alert(1)><b a="'&amp;<!--`;

// As the Web Content Accessibility Guidelines define them, of "rgb(1, 2, 3)" or "#010203".
function luminance(colour) {
  const parts = colour.startsWith("#")
    ? colour.match(/\w\w/g).map(hex => parseInt(hex, 16))
    : colour.match(/\d+/g);
  const linear = part => (part < 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  return [0.2126, 0.7152, 0.0722].reduce(
    (sum, weight, i) => sum + weight * linear(parts[i] / 255),
    0,
  );
}
const contrast = (...colours) => {
  const [dark, light] = colours.map(luminance).sort((a, b) => a - b);
  return (light + 0.05) / (dark + 0.05);
};

module.exports = ({test, tab, see, texts, report, isSound, small}) => {
  const withPoint = () => report("hsdp", "--sweep", "n_shards=1,8", "--point", "1");

  function usersText() {
    const model = {type: "embedding", tables: [{name: EVIL, rows: 1000, dim: 64}]};
    fs.writeFileSync("evil.json", JSON.stringify({description: EVIL, platform: "dgx-h100", model}));
    const rows = [
      ["n_shards", "model.description", `note.${EVIL}`, "measured.time_s"],
      [2, EVIL, EVIL, 0.001],
      [4, "<b>", '=SUM(1,"2")', 0.002],
      [8, "<b>", "two\nlines; \u00e9\u2028", "soon"],
    ];
    const quoted = cell => `"${`${cell}`.replaceAll('"', '""')}"`;
    fs.writeFileSync("evil.csv", rows.map(row => `${row.map(quoted)}\n`).join(""));
    return report("evil.json", "--points", "evil.csv", "--point", "0");
  }

  test("users' names stay text", async () => {
    await isSound(usersText());
    assert.deepEqual(await texts("h1"), [EVIL]);
    assert.equal(await tab.run(() => document.querySelectorAll("img, b").length), 0);
    const seen = await texts("th, td");
    assert(seen.includes(EVIL) && seen.includes(`note.${EVIL}`));
    assert.equal((await see.chart("Predicted against measured time")).series.points.length, 2);
  });

  test("the download is the program's own CSV", async () => {
    const {file, csv} = usersText();
    await tab.open(file);
    const {name, text} = await tab.download("#download");
    assert.equal(name, "simshard.csv");
    assert.equal(text, csv);
    assert(text.includes(`,"'=SUM(1,""2"")",`));
  });

  test("the download of a sample says so", async () => {
    await tab.open("large.html"); // from report.sh
    const {name, text} = await tab.download("#download"),
      rows = text.trimEnd().split("\r\n").length - 1;
    assert.equal(name, "simshard-sample.csv");
    assert.deepEqual(await texts("#download"), [`Download CSV (a sample: ${rows} of 7000 points)`]);
  });

  test("warnings stand beside the verdict, those of the best point first", async () => {
    const {file, points, verdict} = report(
      ...small,
      "--sweep",
      "n_shards=3,8",
      "--set",
      "gpus=32768",
    );
    await tab.open(file);
    const [box, ...warnings] = await see.elements(".verdict, #warnings p");
    assert(warnings[0].top - box.bottom < 30);
    assert.deepEqual(
      warnings.map(({text}) => text),
      [
        ...points[verdict[0].best].message.split("; ").map(remark => `#1: ${remark}`),
        `#0: ${points[0].message}`,
      ],
    );
    await tab.open(usersText().file);
    assert((await texts("#warnings p")).some(text => text.includes('"soon" is not a number')));
  });

  test("messages are not cut off, in the table or in a tip", async () => {
    const {file, points} = report("hsdp", "--sweep", "n_shards=1,3,8,64");
    for (const width of [1280, 390]) {
      await tab.open(file, {width});
      const {left, y} = await see.areaOf("Memory needed by n_shards");
      await tab.run(() => new Promise(requestAnimationFrame));
      await tab.mouse("Moved", {x: left + 10, y});
      await tab.run(
        () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))),
      );
      const boxes = await see.elements(".remark div, #tip");
      assert.deepEqual(
        boxes.slice(0, -1).map(({text}) => text),
        points.map(({message}) => message).filter(Boolean),
      );
      assert(boxes.at(-1).text.endsWith(points[0].message));
      assert(boxes.every(box => !box.isCut && box.left >= 0 && box.right <= width));
    }
  });

  test("the page fits 390 px", async () => {
    for (const {file} of [withPoint(), usersText()]) {
      await tab.open(file, {width: 390});
      const boxes = await see.elements("html, h1, p, pre, figure, select, dl, .cell");
      assert.deepEqual(
        boxes.filter(box => box.isCut || box.right > 390),
        [],
      );
      assert((await see.elements("canvas")).every(({width}) => width > 320));
    }
  });

  test("it is readable in light and in dark mode", async () => {
    for (const scheme of ["light", "dark"]) {
      await tab.open(withPoint().file, {scheme});
      const [card] = await see.elements("figure");
      assert.equal(luminance(card.backgroundColor) < 0.1, scheme === "dark");
      for (const box of await see.elements(
        "body, .verdict, .alarm, #warnings, pre, tr.best, select",
      ))
        assert(contrast(box.color, box.backgroundColor) > 4.5, `${scheme}: ${box.text}`);
      const colours = (await see.elements("small, .legend, tr.unfit, a")).map(({color}) => color);
      for (const caption of await see.captions())
        colours.push((await see.chart(caption)).textColour);
      for (const colour of colours) assert(contrast(colour, card.backgroundColor) > 4.5, colour);
    }
  });
};
