// Draws each figure with plotly.js as it comes into view, in the page's colours.
"use strict";

const charts = [...document.querySelectorAll("[data-figure]")];
const figures = new Map(charts.map((chart) => [chart, JSON.parse(chart.dataset.figure)]));
const backends = [...new Set([...figures.values()].flatMap(({ data }) => data.map(({ name }) => name)))];

async function draw(chart) {
  const colour = (name) => getComputedStyle(chart).getPropertyValue(`--${name}`);
  const { data, layout } = figures.get(chart);
  const axis = { gridcolor: colour("line"), zeroline: false, automargin: true, fixedrange: true };
  layout.template = {
    layout: {
      font: { color: colour("faint"), size: 11, family: "system-ui, sans-serif" },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      margin: { l: 8, r: 16, t: 8, b: 8 },
      showlegend: false,
      legend: { orientation: "h", yanchor: "bottom", y: 1 },
      // The labels stand off, or the two zeros would meet in the corner.
      xaxis: { ...axis, showgrid: false, nticks: 5, ticklabelstandoff: 6, title: { standoff: 4 } },
      yaxis: { ...axis, nticks: 5, tickformat: ".4~s", ticksuffix: "s" },
      shapedefaults: { type: "line", layer: "below", line: { color: colour("faint"), width: 1 } },
    },
  };
  for (const trace of data) {
    trace.hoverinfo = "text";
    trace.marker.color = colour(`c${backends.indexOf(trace.name) % 8}`);
  }
  await Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true });
  chart.on("plotly_click", ({ points: [{ customdata }] }) => customdata && location.assign(customdata));
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      draw(target);
    }
  },
  { rootMargin: "100%" },
);
for (const chart of charts) observer.observe(chart);
matchMedia("(prefers-color-scheme: dark)").onchange = () => charts.filter((chart) => chart.data).forEach(draw);
