// Moves the marks of the visitor's text on the score chart as they type, with the plotly script that draws the chart.

export default liveComponent(".tok-chart-marks", (root) => mark(root));

// A chart that is not there yet, or has no marks yet, is on its way with the right ones.
function mark(root) {
  const chart = document.querySelector(".st-key-score-chart .js-plotly-plot");
  if (!root.isConnected || chart?.data?.at(-1)?.name !== "marks") return;
  if (chart.markedBy !== root) chart.on("plotly_afterplot", () => setTimeout(mark, 0, root));
  chart.markedBy = root;
  const { x, y, layout } = root.data;
  const traces = [...chart.data.keys()].slice(-x.length);
  const areMarks = chart.data.filter((trace) => trace.name === "marks").length * 2 === x.length;
  const shown = (xs, annotations) => JSON.stringify([xs, annotations.map((each) => each.text)]);
  if (!areMarks || shown(traces.map((at) => chart.data[at].x), chart.layout.annotations ?? []) === shown(x, layout.annotations)) return;
  if (window.Plotly) Plotly.update(chart, structuredClone({ x, y }), structuredClone(layout), traces);
  else root.send({ woken: Date.now() });
}
