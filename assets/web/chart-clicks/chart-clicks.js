// Streamlit lets a chart select by dragging or by clicking, but not both. This passes a click on as a selection.

export default function () {
  document.addEventListener("pointermove", connect, true);
  document.addEventListener("pointerdown", connect, true);
  return () => {
    document.removeEventListener("pointermove", connect, true);
    document.removeEventListener("pointerdown", connect, true);
  };
}

function connect(event) {
  const chart = event.target.closest?.(".js-plotly-plot");
  if (!chart?.on) return;
  const clicks = (chart.clicks ??= listeners(chart));
  for (const [name, listener] of Object.entries(clicks.on)) {
    chart.removeListener(name, listener);
    chart.on(name, listener);
  }
  if (event.type === "pointerdown") clicks.pressed = clicks.hovered;
}

// Plotly reports every click as an empty selection, but names its point only if hovering has caught up with the
// pointer. So the point that was hovered when the button went down stands in.
function listeners(chart) {
  const clicks = { hovered: [], pressed: [] };
  const select = () => {
    // A point also refers to its axes, which Streamlit would follow round in circles.
    const points = clicks.pressed.map(({ curveNumber, pointIndex }) => ({ curveNumber, pointIndex, data: {} }));
    clicks.pressed = [];
    if (points.length) chart.emit("plotly_selected", { points });
  };
  clicks.on = {
    plotly_hover: ({ points }) => (clicks.hovered = points),
    plotly_unhover: () => (clicks.hovered = []),
    plotly_click: ({ points }) => {
      clicks.pressed = points;
      setTimeout(select);
    },
    plotly_selected: (selection) => selection || setTimeout(select),
    plotly_doubleclick: () => (clicks.pressed = []),
  };
  return clicks;
}
