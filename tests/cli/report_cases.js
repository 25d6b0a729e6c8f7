// Runs the tests of the report's page in one browser, in the current folder.
// Usage: node report_cases.js CHROMIUM [PART_OF_NAME]
"use strict";

const assert = require("node:assert/strict");
const {execFileSync} = require("node:child_process");
const fs = require("node:fs");
const {openTab} = require("./report_browser.js");

const [program, wanted = ""] = process.argv.slice(2);
const made = new Map();

// Runs simshard once for these arguments. Gives its page, its CSV and the members of its JSON.
function report(...words) {
  const key = JSON.stringify(words),
    file = `page-${made.size}.html`;
  if (!made.has(key)) {
    const outputs = ["--report", file, "--csv", `${file}.csv`, "--json"];
    const json = execFileSync("simshard", [...words, ...outputs], {stdio: "pipe", maxBuffer: 1e9});
    made.set(key, {file, csv: fs.readFileSync(`${file}.csv`, "utf8"), ...JSON.parse(json)});
  }
  return made.get(key);
}

function near(seen, expected, tolerance = 1e-6) {
  const [a, b] = [seen, expected].map(values => [values].flat());
  assert(
    a.length > 0 && a.length === b.length && a.every((x, i) => Math.abs(x - b[i]) <= tolerance),
    `saw ${a}, expected ${b}`,
  );
}

// What the files of tests are given. `see` has the functions of report_probe.js.
function toolsFor(tab, tests) {
  const see = new Proxy(
    {},
    {
      get:
        (_, name) =>
        (...values) =>
          tab.run((name, values) => probe[name](...values), name, values),
    },
  );
  const texts = async selector => (await see.elements(selector)).map(({text}) => text);

  // Opens a report, with `edit` applied to its text.
  async function openEdited({file}, edit) {
    fs.writeFileSync("edited.html", edit(fs.readFileSync(file, "utf8")));
    await tab.open("edited.html");
  }

  // What holds of every page.
  async function isSound({file, points}) {
    await tab.open(file);
    const captions = await see.captions();
    assert(captions.length > 0);
    for (const caption of captions) {
      const {axes, pixels} = await see.chart(caption);
      assert(axes.every(Boolean) && Object.keys(pixels).length > 0, caption);
    }
    const times = points
      .map(({time_s}) => time_s)
      .filter(time => time !== null)
      .sort((a, b) => a - b);
    const none = Array(points.length - times.length).fill(null);
    assert.deepEqual(await see.sortedTimes(), [
      [...times, ...none],
      [...times.reverse(), ...none],
    ]);
    await see.tryAllMenus();
  }

  const test = (name, body) => tests.push({name, body});
  const small = ["platform=dgx-h100", "model=gpt2", "model.layers=2", "train.seq_len=512"].flatMap(
    set => ["--set", set],
  );
  return {test, tab, see, texts, report, near, openEdited, isSound, small};
}

(async () => {
  const tab = await openTab(program),
    tests = [];
  for (const part of ["sweep", "point", "text"])
    require(`./report_${part}.js`)(toolsFor(tab, tests));
  let passed = 0,
    failed = 0;
  for (const {name, body} of tests.filter(({name}) => name.includes(wanted))) {
    try {
      await body();
      assert.deepEqual(tab.faults, []);
      passed++;
    } catch (error) {
      const place = error.stack.match(/report_(sweep|point|text)\.js:\d+/)?.[0];
      console.log(
        `FAILED: ${name} (${place}): ${error.message.replace(/\s+/g, " ").slice(0, 400)}`,
      );
      failed++;
    }
    tab.faults.length = 0;
  }
  await tab.close();
  console.log(`in the browser: ${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
})();
