// The stretch of time that all timelines show. It outlives them, so another rank keeps it.
"use strict";

function newZoom(length) {
  const LEAST_DRAG_PIXELS = 4,
    SHORTEST = 1e-7 * length;
  let charts = [],
    undo;
  const range = {min: 0, max: length};

  function set(min, max) {
    Object.assign(range, {min, max});
    undo.disabled = min === 0 && max === length;
    for (const chart of charts) {
      Object.assign(chart.options.scales.x, range);
      chart.update();
    }
  }

  // The pointer is captured, so a drag that leaves the chart selects up to its very end.
  function attach(chart) {
    const {canvas} = chart,
      selection = element(canvas.parentNode, "div", {className: "selection", hidden: true});
    const pixelOf = ({clientX}) => {
      const {left, right} = chart.chartArea;
      return Math.min(right, Math.max(left, clientX - canvas.getBoundingClientRect().left));
    };
    const timeAt = pixel =>
      pixel >= chart.chartArea.right ? range.max : chart.scales.x.getValueForPixel(pixel);
    let start = null;
    const endsOf = event => [start, pixelOf(event)].sort((a, b) => a - b);
    charts.push(chart);
    canvas.classList.add("zoomable");
    canvas.onpointerdown = event => {
      if (event.button !== 0) return;
      start = pixelOf(event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => {
      if (start === null) return;
      const [left, right] = endsOf(event),
        {top, height} = chart.chartArea;
      selection.style.cssText = `left:${left}px;width:${right - left}px;top:${top}px;height:${height}px`;
      selection.hidden = false;
    };
    canvas.onpointercancel = () => {
      start = null;
      selection.hidden = true;
    };
    canvas.onpointerup = event => {
      if (start === null) return;
      const [left, right] = endsOf(event);
      if (right - left > LEAST_DRAG_PIXELS && timeAt(right) - timeAt(left) > SHORTEST)
        set(timeAt(left), timeAt(right));
      canvas.onpointercancel();
    };
    canvas.ondblclick = () => set(0, length);
  }

  // Forgets the charts so far, and adds the button that undoes the zoom.
  function begin(controls) {
    charts = [];
    undo = element(controls, "button", {textContent: "Whole step", onclick: () => set(0, length)});
    set(range.min, range.max);
  }

  return {range, begin, attach};
}
