// Appended to a report by report.sh. Uses the page as a reader would, and leaves what it saw as JSON.
"use strict";

(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const valuesIn = heading =>
    all("#points tbody tr").map(row => row.cells[heading.cellIndex].dataset.v);

  // Of a chart's plotting area, the pixels that have a colour: neither blank nor the grid's grey.
  function colouredPixels({ctx, chartArea: {left, top, width, height}}) {
    const {data} = ctx.getImageData(left, top, width, height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4) count += Math.abs(data[i] - data[i + 2]) > 30;
    return count;
  }

  const seen = {
    title: document.querySelector("h1").textContent,
    verdict: document.getElementById("verdict")?.textContent,
    text: all("td, th, option")
      .map(node => node.textContent)
      .filter(text => text.includes("<")),
    foreignElements: all("img, b").length,
    charts: all("canvas")
      .map(canvas => Chart.getChart(canvas))
      .map(chart => ({
        caption: chart.canvas.closest("figure").firstChild.firstChild.textContent,
        axes: ["x", "y"].map(name => chart.options.scales[name].title.text),
        series: Object.fromEntries(
          chart.data.datasets.map(({label, data}) => [label, data.map(point => point.y ?? point)]),
        ),
        colouredPixels: colouredPixels(chart),
      })),
    heat: {cells: all(".heat [title]").length, oom: all(".heat .oom").length},
    ranks: all("#ranks tbody tr").length,
    rowsAtFirst: all("#points tbody tr").length,
  };

  all("button").forEach(button => button.click());
  const time = document.querySelector('#points th[title="time_s"]');
  for (const order of ["rising", "falling"]) {
    time.click();
    seen[order] = valuesIn(time).map(Number);
  }

  const timeline = document.querySelector("#point .wide canvas");
  if (timeline && document.getElementById("trace")) {
    const {left, top, width, height} = timeline.getBoundingClientRect();
    const span = () =>
      Chart.getChart(timeline).scales.x.max - Chart.getChart(timeline).scales.x.min;
    const act = (type, share) =>
      timeline.dispatchEvent(
        new MouseEvent(type, {clientX: left + share * width, clientY: top + height / 2}),
      );
    const whole = span();
    ["mousemove", "mousedown"].forEach(type => act(type, 0.4));
    act("mouseup", 0.6);
    seen.zoomed = span() / whole;
    act("dblclick", 0.5);
    seen.unzoomed = span() / whole;
  }

  for (const select of all("select"))
    for (const index of [select.length - 1, 0]) {
      select.selectedIndex = index;
      select.dispatchEvent(new Event("change"));
    }

  document.body.textContent = `SEEN ${encodeURIComponent(JSON.stringify({...seen, errors: window.errors}))}`;
})();
