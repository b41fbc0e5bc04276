// Plotly figures in the page's colours. The library is large, so it loads on first need.

import { fill, h } from "./dom.js";

const COLORS = ["#14a08f", "#e8963a", "#6c7fe8", "#d95f8a", "#8aa83c", "#3fa9dc", "#a672d9", "#c9a227", "#d9644f", "#8a94a0"];
const TOUCH = matchMedia("(pointer: coarse)").matches;
const LEGEND = { orientation: "h", xref: "container", yref: "container", x: 0, y: 0, yanchor: "bottom" };
const CONFIG = { displaylogo: false, displayModeBar: !TOUCH && "hover", modeBarButtons: [["toImage", "resetScale2d"]] };
const drawn = new Map();
let loading = null;

export function library() {
  return (loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = null;
      reject(new Error("The chart could not be loaded."));
    };
    document.head.append(h("script", { src: "static/plotly.min.js", onload: () => resolve(window.Plotly), onerror }));
  }));
}

function template(element) {
  const { color, backgroundColor, fontFamily } = getComputedStyle(element);
  const axis = {
    gridcolor: "rgba(128,136,146,.18)",
    zerolinecolor: "rgba(128,136,146,.5)",
    automargin: true,
    ticklabelstandoff: 6,
    title: { standoff: 12 },
    // On a touch screen a swipe should scroll the page and not zoom the chart.
    fixedrange: TOUCH,
  };
  const marked = (shade) => ({ marker: { color: shade } });
  return {
    data: { waterfall: [{ increasing: marked(COLORS[0]), decreasing: marked(COLORS[8]), totals: marked(COLORS[9]), connector: { line: { color: COLORS[9], width: 1 } } }] },
    layout: {
      colorway: COLORS,
      font: { color, family: fontFamily, size: 12 },
      paper_bgcolor: backgroundColor,
      plot_bgcolor: backgroundColor,
      hoverlabel: { bgcolor: backgroundColor, bordercolor: COLORS[9], font: { color } },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: COLORS[9], activecolor: color },
      margin: { t: TOUCH ? 10 : 24, r: 12, b: 24, l: 12 },
      barcornerradius: 3,
      bargap: 0.3,
      xaxis: { ...axis, nticks: element.clientWidth < 480 ? 4 : 0 },
      yaxis: axis,
    },
  };
}

// Plotly's labels are escaped for its own markup; the page shows them as plain text.
const plain = (text) => text.replaceAll("&#123;", "{").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Long names read better beside their bars than slanted under them. */
function onItsSide({ data: [trace, ...others], layout }) {
  if (trace?.type !== "waterfall" || others.length || trace.orientation === "h") return null;
  const names = { ...layout.xaxis, autorange: "reversed", tickvals: trace.x, ticktext: trace.x };
  return { data: [{ ...trace, orientation: "h", x: trace.y, y: trace.x }], layout: { ...layout, xaxis: layout.yaxis, yaxis: names } };
}

/** As a prefix, a currency sign would stand before the minus. d3 puts its own after it. */
function signed(layout, data) {
  const axis = [layout.xaxis, layout.yaxis].find((axis) => axis?.tickprefix);
  const values = data.flatMap((trace) => (axis === layout.xaxis ? trace.x : trace.y) ?? []);
  if (!axis || !values.some((value) => value < 0)) return {};
  const currency = [axis.tickprefix, ""];
  Object.assign(axis, { tickprefix: "", tickformat: "$,.2~f", hoverformat: "$,.2f" });
  return { locale: "shop", locales: { shop: { format: { currency } } } };
}

async function draw(element) {
  const Plotly = await library();
  if (!element.isConnected || !element.clientWidth) return;
  const { data, layout } = structuredClone(drawn.get(element));
  // Long names would leave no room for the bars on a phone.
  const room = Math.floor(element.clientWidth / 17);
  const shorten = (name) => (name.length > room ? `${name.slice(0, room - 1)}…` : name);
  if (layout.yaxis?.ticktext) layout.yaxis.ticktext = layout.yaxis.ticktext.map((text) => escaped(shorten(plain(text))));
  const size = { width: element.clientWidth, height: element.clientHeight };
  const config = { ...CONFIG, ...signed(layout, data) };
  await Plotly.react(element, data, { ...layout, ...size, legend: LEGEND, title: undefined, template: template(element) }, config);
}

const show = (element) => draw(element).catch((error) => fill(element, h("p.problem", error.message)));

const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.isConnected) {
      show(target);
    } else {
      resizes.unobserve(target);
      drawn.delete(target);
      window.Plotly?.purge(target);
    }
  }
});

const redraw = () => drawn.forEach((_, element) => show(element));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

export const titleOf = (figure) => plain(figure.layout.title?.text ?? "Chart");

export function chart(given) {
  const figure = onItsSide(given) ?? given;
  const title = titleOf(figure);
  const element = h("div.chart", { role: "img", ariaLabel: `Chart: ${title}` });
  const lying = figure.data.filter((trace) => trace.orientation === "h");
  if (lying.length) {
    const bars = Math.max(...lying.map((trace) => trace.y.length));
    element.style.height = `${90 + bars * (lying.length > 1 ? 38 : 26)}px`;
  }
  drawn.set(element, figure);
  resizes.observe(element);
  return h("figure", h("figcaption", title), element);
}
