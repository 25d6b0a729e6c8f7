// Menus keep their choices in the page's address, as in #show=mfu&by=n_shards. Menus and charts are
// both made from it, so they agree after Back or a reload, and a link shows the same view.
"use strict";

let address = new URLSearchParams(location.hash.slice(1));

// Of `choices`, each an {id, title}, the one that the address names.
const chosen = (name, choices, usual) => choices.find(({id}) => id === address.get(name)) ?? usual;

// `onChange` draws the menu's part of the page again.
function addMenu(parent, label, name, choices, current, onChange) {
  const select = element(element(parent, "label", {textContent: `${label} `}), "select", {
    name,
    autocomplete: "off", // or the browser would restore a choice without telling the charts
  });
  choices.forEach(({title}) => element(select, "option", {textContent: title}));
  select.selectedIndex = choices.indexOf(current);
  select.onchange = () => {
    address.set(name, choices[select.selectedIndex].id);
    onChange();
    document.getElementsByName(name)[0]?.focus({preventScroll: true});
    history.replaceState(null, "", `#${address}`);
  };
}

// Fills `parent` now, and afresh whenever the address, the window's width or its colours change.
// `fill` is given the function that does so.
function keepDrawn(parent, fill) {
  let width;
  const redraw = () => {
    parent.style.minHeight = `${parent.offsetHeight}px`; // so that the page does not scroll
    parent.querySelectorAll("canvas").forEach(canvas => Chart.getChart(canvas).destroy());
    parent.replaceChildren();
    fill(redraw);
    parent.style.minHeight = "";
    width = innerWidth;
  };
  addEventListener("hashchange", () => {
    address = new URLSearchParams(location.hash.slice(1));
    redraw();
  });
  addEventListener("resize", () => Math.abs(innerWidth - width) > 100 && redraw());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  redraw();
}
