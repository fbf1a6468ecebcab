// Draws a Plotly figure in the theme's colours, updates it in place, and reports clicks and zooms.
export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".rb-chart") ?? create(parentElement);
  const theme = getComputedStyle(plot);
  const source = data.figure
    .replaceAll(data.ink, theme.getPropertyValue("--st-text-color").trim())
    .replaceAll(data.paper, theme.getPropertyValue("--st-background-color").trim());
  plot.send = (event) => setTriggerValue("event", event);
  plot.options = data;
  plot.setAttribute("aria-label", data.description || data.name);
  plot.classList.toggle("rb-clickable", data.clicks);
  if (plot.source !== source + data.view) {
    plot.source = source + data.view;
    plot.figure = JSON.parse(source);
    plot.style.height = `${plot.figure.layout.height ?? 320}px`;
    plot.setAttribute("aria-busy", "true");
    loadPlotly(data.plotly).then((Plotly) => setTimeout(() => draw(Plotly, plot)));
  }
  return () => {
    plot.figure = null;
    plot.resizes.disconnect();
    window.Plotly?.purge(plot);
    plot.remove();
  };
}

function create(parent) {
  const plot = Object.assign(document.createElement("div"), { className: "rb-chart", role: "figure" });
  plot.resizes = new ResizeObserver(() => {
    const drawnWidth = plot._fullLayout?.width;
    if (drawnWidth && plot.clientWidth && Math.abs(drawnWidth - plot.clientWidth) > 1) window.Plotly.Plots.resize(plot);
  });
  plot.resizes.observe(plot);
  return parent.appendChild(plot);
}

async function draw(Plotly, plot) {
  const { figure, options } = plot;
  if (!figure) return; // a later update has been drawn already, or the chart is gone
  if (!plot.isConnected) return setTimeout(() => draw(Plotly, plot), 100);
  plot.figure = null;
  const isNew = !plot.on;
  const { height, ...layout } = figure.layout;
  await Plotly.react(plot, figure.data, { ...layout, autosize: true, uirevision: options.view }, {
    displaylogo: false,
    showTips: false,
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
    toImageButtonOptions: { filename: options.name, scale: 2 },
  });
  if (plot.clientWidth && plot._fullLayout?.height !== plot.clientHeight) await Plotly.Plots.resize(plot);
  if (isNew) listen(plot);
  if (!plot.figure) plot.setAttribute("aria-busy", "false");
}

function listen(plot) {
  plot.on("plotly_click", ({ points: [point] }) => {
    if (!plot.options.clicks || !point) return;
    const custom = ArrayBuffer.isView(point.customdata) ? [...point.customdata] : point.customdata;
    plot.send({ click: [point.x ?? null, point.y ?? null, custom ?? null] });
  });
  plot.on("plotly_relayout", (change) => {
    const moved = Object.keys(change).find((name) => /^xaxis\d*\.(range|autorange)/.test(name));
    if (!plot.options.zooms || !moved) return;
    const axis = moved.split(".")[0];
    plot.send({ zoom: change[`${axis}.autorange`] ? null : [...plot.layout[axis].range] });
  });
}
