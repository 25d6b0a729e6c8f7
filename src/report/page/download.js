// Offers the page's points as a file. The program wrote its text, exactly as for --csv.
"use strict";

element(document.getElementById("points-controls"), "a", {
  id: "download",
  textContent: isSample
    ? `Download CSV (a sample: ${points.rows.length} of ${totalPoints} points)`
    : "Download CSV",
  download: isSample ? "simshard-sample.csv" : "simshard.csv",
  href: URL.createObjectURL(new Blob([jsonIn("csv")], {type: "text/csv"})),
});
