// A line chart over generations, drawn at its real size so that its text stays readable.

import { fill, h, svg } from "./dom.js";

const HEIGHT = 200;
const MARGIN = { left: 46, right: 14, top: 8, bottom: 22 };

/** Round values that cover `low` to `high`, at least `least` apart. */
function ticks(low, high, least) {
  const rough = Math.max((high - low) / 4, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

const scale = (marks, from, to) => (value) =>
  from + ((value - marks[0]) / (marks.at(-1) - marks[0])) * (to - from);

/** `series` maps a key of the points to its name. `least` is the finest step on the y axis. */
export function chart(title, series, least) {
  const keys = Object.keys(series);
  const plot = svg("svg", { height: HEIGHT, role: "img", "aria-label": `${title} by generation` });
  const legend = keys.map((key, at) => h(`span.key.series-${at}`, series[key]));
  let points = [];

  function draw() {
    const width = plot.clientWidth;
    if (!points.length || !width) return;
    const stride = Math.ceil(points.length / width);
    const shown = points.filter((_, at) => at % stride === 0 || at === points.length - 1);
    const values = shown.flatMap((point) => keys.map((key) => point[key]));
    const across = ticks(0, shown.at(-1).generation, 1);
    const up = ticks(Math.min(...values), Math.max(...values), least);
    const x = scale(across, MARGIN.left, width - MARGIN.right);
    const y = scale(up, HEIGHT - MARGIN.bottom, MARGIN.top);
    fill(
      plot,
      up.map((value) => [
        svg("line", { x1: MARGIN.left, x2: width - MARGIN.right, y1: y(value), y2: y(value) }),
        svg("text", { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" }, value),
      ]),
      across.map((value) =>
        svg("text", { x: x(value), y: HEIGHT - 4, "text-anchor": "middle" }, value),
      ),
      keys.map((key, at) => {
        const line = shown.map((point) => `${x(point.generation)},${y(point[key])}`).join(" ");
        return svg("polyline", { class: `series-${at}`, points: line });
      }),
    );
  }

  new ResizeObserver(draw).observe(plot);
  return {
    element: h("figure.chart", h("figcaption", h("b", title), legend), plot),
    show(all) {
      points = all;
      draw();
    },
  };
}
