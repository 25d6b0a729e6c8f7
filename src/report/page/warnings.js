// Lists the points' messages beside the verdict, each once. Those of the best points come first.
"use strict";

const rowsByRemark = new Map();
for (const row of points.rows)
  for (const remark of remarksOf(row)) {
    if (!rowsByRemark.has(remark)) rowsByRemark.set(remark, []);
    rowsByRemark.get(remark).push(row);
  }

const isOnAllPoints = remark => rowsByRemark.get(remark).length === points.rows.length;

(() => {
  const MOST_IN_SIGHT = 4,
    MOST_LISTED = 100,
    MOST_NAMED = 8;
  if (points.rows.length === 1 && document.getElementById("point")) return; // which has them

  function namesOf(remark, rows) {
    if (isOnAllPoints(remark)) return isSample ? "All points on this page" : "All points";
    const names = rows.slice(0, MOST_NAMED).map(row => `#${textOf(row, "point")}`);
    return (
      names.join(", ") + (rows.length > MOST_NAMED ? ` and ${rows.length - MOST_NAMED} more` : "")
    );
  }

  const urgencyOf = rows =>
    least(rows.map(row => ["best", "tie", "ok", "unfit"].indexOf(row.standing)));
  const remarks = [...rowsByRemark]
    .map(([remark, rows]) => ({
      text: `${namesOf(remark, rows)}: ${remark}`,
      urgency: urgencyOf(rows),
    }))
    .sort((a, b) => a.urgency - b.urgency);
  const inSight = Math.max(MOST_IN_SIGHT, remarks.filter(({urgency}) => urgency === 0).length);
  const box = document.getElementById("warnings");
  remarks.slice(0, inSight).forEach(({text}) => element(box, "p", {textContent: text}));
  if (remarks.length <= inSight) return;
  const rest = element(box, "details");
  element(rest, "summary", {textContent: `Other messages: ${remarks.length - inSight}`});
  remarks.slice(inSight, MOST_LISTED).forEach(({text}) => element(rest, "p", {textContent: text}));
  if (remarks.length > MOST_LISTED) element(rest, "p", {textContent: "The table has the rest."});
})();
