// Makes elements. Users' text only ever goes into text nodes.
"use strict";

function element(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const jsonIn = id => JSON.parse(document.getElementById(id)?.textContent ?? "null");
const capitalised = text => (text.includes("_") ? text : text[0].toUpperCase() + text.slice(1));

// `hints` follow the caption; those that are not text are left out.
function addFigure(parent, caption, hints = [], className = "") {
  const figure = element(parent, "figure", {className});
  element(element(figure, "figcaption", {textContent: caption}), "small", {
    textContent: hints.filter(Boolean).join("; "),
  });
  return figure;
}

// An entry of a legend. Returns its swatch, for the caller to colour.
function addSwatch(legend, label, className = "") {
  const entry = element(legend, "span");
  const swatch = element(entry, "span", {className: `swatch ${className}`});
  entry.append(label);
  return swatch;
}

const tip = element(document.body, "div", {id: "tip", hidden: true});

// Shows lines of text near a place in the window, and wholly inside it. No lines hide the tip.
function showTip(lines = [], x = 0, y = 0) {
  const GAP = 14;
  tip.hidden = lines.length === 0;
  tip.textContent = lines.join("\n");
  tip.style.left = "0";
  const {clientWidth, clientHeight} = document.documentElement;
  const fitsBelow = y + GAP + tip.offsetHeight < clientHeight;
  tip.style.left = `${Math.max(0, Math.min(x + GAP, clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${Math.max(0, fitsBelow ? y + GAP : y - GAP - tip.offsetHeight)}px`;
}

// `linesAt` gives the tip for a pointer's event. A click serves touch screens.
function addTips(node, linesAt) {
  for (const type of ["mousemove", "click"])
    node.addEventListener(type, event => showTip(linesAt(event), event.clientX, event.clientY));
  node.addEventListener("mouseleave", () => showTip());
}

addEventListener("scroll", () => showTip());
