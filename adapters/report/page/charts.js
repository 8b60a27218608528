// Axes, marks and labels, in SVG.

const LEAST_DRAG = 4;

function roundTicks([low, high], wanted) {
  const rough = (high - low) / wanted;
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((one) => one >= rough);
  const first = Math.ceil(low / step);
  return indices(Math.floor(high / step) - first + 1).map((at) => [(first + at) * step, brief((first + at) * step, 9)]);
}

// An axis along which `names` stand at 0, 1, 2 and so on. It labels as many as fit.
function namedAxis(names, label, width = 520) {
  const texts = names.map((name) => shortened(name, 18));
  const every = Math.ceil((names.length * (6.5 * extent(texts.map((text) => text.length))[1] + 8)) / width);
  const ticks = texts.map((text, at) => [at, text]).filter(([at]) => at % every === 0);
  return { domain: [-0.5, names.length - 0.5], label, ticks };
}

// An axis is {domain, label, ticks?}. Marks take data coordinates, and are cut off at the frame.
class Chart {
  constructor(title, x, y, { width = 600, height = 300 } = {}) {
    const [left, right, top, bottom] = [54, width - 14, 10, height - 40];
    const scale =
      ([low, high], from, to) =>
      (value) =>
        from + ((value - low) / (high - low)) * (to - from);
    Object.assign(this, { x: scale(x.domain, left, right), y: scale(y.domain, bottom, top), left, right, top, bottom });
    const frame = { x: left, y: 0, width: right - left, height: bottom };
    this.marks = svg("svg", { ...frame, viewBox: Object.values(frame).join(" ") });
    this.labelled = [];
    this.element = svg(
      "svg.chart",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
      (y.ticks ?? roundTicks(y.domain, height / 42)).map(([value, text]) => [
        svg("path.grid", { d: `M${left},${this.y(value)}H${right}` }),
        svg("text.end", { x: left - 7, y: this.y(value) + 4 }, text),
      ]),
      (x.ticks ?? roundTicks(x.domain, width / 65)).map(([value, text]) => [
        svg("path.axis", { d: `M${this.x(value)},${bottom}v4` }),
        svg("text", { x: this.x(value), y: bottom + 17 }, text),
      ]),
      svg("path.axis", { d: `M${left},${bottom}H${right}` }),
      svg("text", { x: (left + right) / 2, y: height - 4 }, x.label),
      svg("text", { transform: `translate(11,${(top + bottom) / 2}) rotate(-90)` }, shortened(y.label, height / 7)),
      this.marks,
    );
  }

  place([x, y]) {
    return `${this.x(x).toFixed(1)},${this.y(y).toFixed(1)}`;
  }

  path(classes, d, tip) {
    this.marks.append(svg(`path.${classes}`, { d }, tip && svg("title", tip)));
  }

  line(tone, points, tip) {
    this.lines(tone, [points], tip);
  }

  lines(tone, lines, tip) {
    const drawn = lines.filter((points) => points.length).map((points) => points.map((one) => this.place(one)));
    this.path(`line.${tone}`, drawn.map((places) => `M${places.join("L")}`).join(""), tip);
  }

  area(tone, points, tip) {
    this.path(`area.${tone}`, `M${points.map((one) => this.place(one)).join("L")}Z`, tip);
  }

  column(tone, from, to, height, tip) {
    this.area(
      `solid.${tone}`,
      [
        [from, 0],
        [from, height],
        [to, height],
        [to, 0],
      ],
      tip,
    );
  }

  dots(tone, points, tip) {
    this.path(`dots.${tone}`, points.map((one) => `M${this.place(one)}h0`).join(""), tip);
  }

  // Writes beside a point, `rise` pixels above it, unless an earlier label is in the way. Says whether it did.
  label(tone, [x, y], text, rise = 7) {
    const reach = 3.3 * text.length + 2;
    const centre = Math.min(Math.max(this.x(x), this.left + reach), this.right - reach);
    const own = { x: centre, y: Math.max(this.y(y) - rise, 10), reach };
    const overlaps = (other) => Math.abs(other.x - own.x) < other.reach + reach && Math.abs(other.y - own.y) < 12;
    if (this.labelled.some(overlaps)) return false;
    this.labelled.push(own);
    this.element.append(svg(`text.label.${tone}`, { x: own.x, y: own.y }, text));
    return true;
  }

  // Calls `zoom` with the stretch of the x axis that is dragged over, or with nothing after a click.
  onDrag(zoom) {
    const pixel = ({ clientX }) => new DOMPoint(clientX).matrixTransform(this.element.getScreenCTM().inverse()).x;
    const value = (x) => (x - this.x(0)) / (this.x(1) - this.x(0));
    this.element.classList.add("zooms");
    this.element.onpointerdown = (down) => {
      const ends = (event) => [pixel(down), pixel(event)].sort((one, other) => one - other);
      const band = this.marks.appendChild(svg("path.area.accent"));
      this.element.setPointerCapture(down.pointerId);
      this.element.onpointermove = (event) => {
        const [from, to] = ends(event);
        band.setAttribute("d", `M${from},0H${to}V${this.bottom}H${from}Z`);
      };
      this.element.onpointerup = (event) => {
        const [from, to] = ends(event);
        zoom(to - from > LEAST_DRAG ? [value(from), value(to)] : undefined);
      };
    };
  }
}
