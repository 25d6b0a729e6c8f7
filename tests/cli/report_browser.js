// Drives one tab of headless Chromium through its DevTools protocol, over a pipe.
"use strict";

const {spawn} = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const {pathToFileURL} = require("node:url");

function launch(program) {
  const flags = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-back-forward-cache", // as for a page that was left long ago
    "--remote-debugging-pipe",
    `--user-data-dir=${fs.mkdtempSync(path.resolve("profile-"))}`,
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  return spawn(program, [...flags, "about:blank"], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
}

// Messages are JSON, each ended by a NUL. `onEvent` gets those that answer no request.
function connect(child, onEvent) {
  const waiting = new Map();
  let unread = "",
    lastId = 0;
  child.stdio[4].setEncoding("utf8").on("data", text => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const message of messages.map(json => JSON.parse(json)))
      (waiting.get(message.id) ?? onEvent)(message);
  });
  return (method, params = {}, sessionId = undefined) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, ({result, error}) =>
        error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result),
      );
      child.stdio[3].write(`${JSON.stringify({id: lastId, method, params, sessionId})}\0`);
    });
}

async function openTab(program) {
  const child = launch(program),
    faults = []; // scripts that failed, and whatever the page tried to load
  let awaited = () => {};
  const request = connect(child, ({method, params}) => {
    if (method === "Runtime.exceptionThrown")
      faults.push(params.exceptionDetails.exception?.description);
    if (method === "Log.entryAdded" && params.entry.level === "error")
      faults.push(params.entry.text);
    awaited(method, params);
  });
  const {targetId} = await request("Target.createTarget", {url: "about:blank"});
  const {sessionId} = await request("Target.attachToTarget", {targetId, flatten: true});
  const send = (method, params) => request(method, params, sessionId);
  const until = (isDone, act) =>
    new Promise((resolve, reject) => {
      awaited = (method, params) => isDone(method, params) && resolve();
      act().catch(reject);
    });
  const loaded = act => until(method => method === "Page.loadEventFired", act);

  for (const domain of ["Page", "Runtime", "Log"]) await send(`${domain}.enable`);
  await send("Page.addScriptToEvaluateOnNewDocument", {
    source: fs.readFileSync(path.join(__dirname, "report_probe.js"), "utf8"),
  });

  // Calls a function in the page, and returns its result.
  async function run(action, ...values) {
    const {result, exceptionDetails} = await send("Runtime.evaluate", {
      expression: `(${action})(...${JSON.stringify(values)})`,
      returnByValue: true,
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  const leave = () => loaded(() => send("Page.navigate", {url: "about:blank"}));

  async function open(file, {width = 1280, scheme = "light"} = {}) {
    await leave();
    await send("Emulation.setDeviceMetricsOverride", {
      width,
      height: 900,
      deviceScaleFactor: 1,
      mobile: false,
    });
    await send("Emulation.setEmulatedMedia", {
      features: [{name: "prefers-color-scheme", value: scheme}],
    });
    await loaded(() => send("Page.navigate", {url: pathToFileURL(file).href}));
  }

  async function back() {
    const {entries, currentIndex} = await send("Page.getNavigationHistory");
    await loaded(() =>
      send("Page.navigateToHistoryEntry", {entryId: entries[currentIndex - 1].id}),
    );
  }

  // `type` is Moved, Pressed or Released.
  const mouse = (type, {x, y}, isDown = type !== "Moved") =>
    send("Input.dispatchMouseEvent", {
      type: `mouse${type}`,
      x,
      y,
      button: isDown ? "left" : "none",
      clickCount: type === "Moved" ? 0 : 1,
    });

  // Clicks a link, and returns the name and the text of the file that it saves.
  async function download(selector) {
    const downloadPath = fs.mkdtempSync(path.resolve("downloads-"));
    await request("Browser.setDownloadBehavior", {
      behavior: "allow",
      downloadPath,
      eventsEnabled: true,
    });
    await until(
      (method, params) => method === "Browser.downloadProgress" && params.state !== "inProgress",
      () => run(link => document.querySelector(link).click(), selector),
    );
    const [name] = fs.readdirSync(downloadPath);
    return {name, text: fs.readFileSync(path.join(downloadPath, name), "utf8")};
  }

  const close = () =>
    new Promise(resolve => {
      child.on("exit", resolve);
      request("Browser.close");
    });

  return {faults, send, run, open, leave, back, mouse, download, close};
}

module.exports = {openTab};
