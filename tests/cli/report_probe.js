// Loaded into every page that report_browser.js opens: what a reader sees there, and can do.
"use strict";

window.probe = (() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const figureOf = caption =>
    all("figure").find(figure => figure.firstChild.firstChild.textContent === caption);
  const chartOf = (caption, index = 0) => Chart.getChart(all("canvas", figureOf(caption))[index]);

  // How many pixels of a chart's plotting area have each opaque colour, as "rgb(1, 2, 3)".
  function pixelsOf({ctx, chartArea: {left, top, width, height}}) {
    const {data} = ctx.getImageData(left, top, width, height),
      counts = new Map();
    for (const pixel of new Uint32Array(data.buffer))
      if (pixel >>> 24 === 255) counts.set(pixel, (counts.get(pixel) ?? 0) + 1);
    const nameOf = pixel => `rgb(${[0, 8, 16].map(shift => (pixel >> shift) & 255).join(", ")})`;
    return Object.fromEntries([...counts].map(([pixel, count]) => [nameOf(pixel), count]));
  }

  // The values, on the axis `along`, at which the plotting area has pixels of a CSS colour.
  function valuesPainted(caption, along, colour) {
    const {ctx, chartArea, scales} = chartOf(caption),
      {width, height} = ctx.canvas,
      {data} = ctx.getImageData(0, 0, width, height);
    const wanted = colour.match(/\w\w/g).map(hex => parseInt(hex, 16)),
      pixels = new Set();
    for (let y = Math.ceil(chartArea.top); y < chartArea.bottom; y++)
      for (let x = Math.ceil(chartArea.left); x < chartArea.right; x++) {
        const at = 4 * (y * width + x);
        if (data[at + 3] > 40 && wanted.every((part, i) => Math.abs(data[at + i] - part) < 12))
          pixels.add(along === "x" ? x : y);
      }
    return [...pixels].map(pixel => scales[along].getValueForPixel(pixel + 0.5));
  }

  function chart(caption, index = 0) {
    const drawn = chartOf(caption, index),
      {x} = drawn.scales;
    const bySeries = read =>
      Object.fromEntries(drawn.data.datasets.map(set => [set.label, set.data.map(read)]));
    return {
      hint: figureOf(caption).querySelector("small").textContent,
      axes: ["x", "y"].map(name => drawn.options.scales[name].title.text),
      series: bySeries(dot => dot.y ?? dot),
      pixelsAcross: bySeries(dot => x.getPixelForValue(dot.x)),
      span: [x.min, x.max],
      textColour: drawn.options.color,
      pixels: pixelsOf(drawn),
      legend: Object.fromEntries(
        all(".swatch", drawn.canvas.parentNode.previousSibling).map(swatch => [
          swatch.parentNode.textContent,
          getComputedStyle(swatch).backgroundColor,
        ]),
      ),
    };
  }

  // Scrolls a chart into view, and gives its plotting area in the window's coordinates.
  function areaOf(caption) {
    const {canvas, chartArea} = chartOf(caption);
    canvas.scrollIntoView({block: "center"});
    const {left, top} = canvas.getBoundingClientRect();
    return {left: left + chartArea.left, width: chartArea.width, y: top + chartArea.top + 12};
  }

  function choose(name, title) {
    const [select] = document.getElementsByName(name);
    select.selectedIndex = [...select.options].findIndex(option => option.text === title);
    select.dispatchEvent(new Event("change"));
  }

  const menus = () =>
    Object.fromEntries(all("select").map(select => [select.name, select.selectedOptions[0].text]));

  function tryAllMenus() {
    for (const [name, first] of Object.entries(menus())) {
      const [select] = document.getElementsByName(name);
      if (select)
        [select.options[select.length - 1].text, first].forEach(title => choose(name, title));
    }
  }

  // The times in the table after one click on their heading, and after another.
  function sortedTimes() {
    all("#points-controls button").forEach(button => button.click());
    const heading = document.querySelector('#points th[data-name="time_s"]');
    return [0, 1].map(() => {
      heading.click();
      return all("#points tbody tr:not(.remark)").map(row =>
        Number(row.cells[heading.cellIndex].dataset.v),
      );
    });
  }

  const elements = selector =>
    all(selector)
      .filter(node => node.checkVisibility())
      .map(node => {
        const {left, right, top, bottom, width} = node.getBoundingClientRect(),
          {color, backgroundColor} = getComputedStyle(node);
        const isCut = node.scrollWidth > node.clientWidth + 1;
        const text = node.textContent.trim().replaceAll("\n", " ");
        return {text, left, right, top, bottom, width, color, backgroundColor, isCut};
      });

  const captions = () =>
    all("figure:has(canvas)").map(figure => figure.firstChild.firstChild.textContent);

  return {
    chart,
    captions,
    valuesPainted,
    areaOf,
    choose,
    menus,
    tryAllMenus,
    sortedTimes,
    elements,
  };
})();
