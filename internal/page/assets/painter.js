// Draws one frame of the chart. The work depends on the pixels, and not on the number of items.

const GUTTER = 132;
const OVERVIEW = 18;
const HEADER = OVERVIEW + 22;
const ROW = 34;
const BAR = 20;
/** With more dependencies than this in view, only those of the selection are drawn. */
const MAX_ARROWS = 200;

class Painter {
  constructor(chart) {
    this.chart = chart;
    this.trace = chart.trace;
    this.pen = chart.canvas.getContext("2d");
    this.colors = chart.colors;
    this.font = `12px ${getComputedStyle(chart.canvas).fontFamily}`;
  }

  paint() {
    const { pen, chart } = this;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.font = this.font;
    pen.textBaseline = "middle";
    this.box("card", 0, 0, chart.width, chart.height);
    const ticks = this.ticks();
    for (const { x } of ticks) this.box("grid", Math.round(x), HEADER, 1, chart.height);
    const shown = chart.rows.map((row, i) => [row, chart.topOf(i)]).filter(([, top]) => top + ROW > HEADER && top < chart.height);
    for (const [row, top] of shown) this.row(row, top);
    this.dependencies();
    this.selection();
    this.findings();
    this.labels(shown);
    this.header(ticks);
  }

  box(color, x, y, width, height) {
    this.pen.fillStyle = this.colors[color];
    this.pen.fillRect(x, y, width, height);
  }

  /** Writes as much of a text as fits, and returns its width. */
  write(color, text, x, y, room) {
    const { pen } = this;
    let shown = text.slice(0, room / 3);
    const width = pen.measureText(shown).width;
    if (width > room || shown !== text) shown = `${shown.slice(0, Math.max(0, (shown.length * Math.min(room, width)) / width - 2))}…`;
    pen.fillStyle = this.colors[color];
    if (shown !== "…") pen.fillText(shown, x, y, room);
    return Math.min(width, room);
  }

  /** Returns an item's box, cut to a little more than the canvas. */
  boxOf(item) {
    const { chart } = this;
    const left = clamp(chart.pixelOf(chart.axis.from[item]), -1e4, chart.width + 1e4);
    const right = clamp(chart.pixelOf(chart.axis.to[item]), -1e4, chart.width + 1e4);
    const top = chart.topOf(chart.rowOf[item]) + (ROW - BAR) / 2;
    return { left, right: Math.max(right, left + 1.5), top, middle: top + BAR / 2 };
  }

  /** Visits those of a row's items that lie between two places, but only one for each pixel. */
  eachShown(items, left, right, perPixel, visit) {
    const { from, to } = this.chart.axis;
    let i = firstWhere(items.length, (i) => to[items[i]] >= left);
    while (i < items.length && from[items[i]] <= right) {
      visit(items[i]);
      const drawnUntil = Math.max(to[items[i]], from[items[i]] + perPixel);
      i = Math.max(i + 1, firstWhere(items.length, (i) => to[items[i]] > drawnUntil));
    }
  }

  row(row, top) {
    const { pen, chart, trace } = this;
    const each = (items, visit) => this.eachShown(items, chart.placeOf(GUTTER), chart.placeOf(chart.width), 1 / chart.scale, visit);
    if (row.label) this.box("grid", 0, top, chart.width, 1);
    const bar = (item) => {
      const { left, right, top } = this.boxOf(item);
      const kind = trace.classOf(item);
      const isWide = right - left > 30;
      const color = { mark: "chosen", call: isWide ? "grid" : "call" }[kind] ?? kind;
      this.box(color, left, top, right - left - (right - left > 4 ? 1 : 0), BAR);
      const x = Math.max(left, GUTTER) + 5;
      if (right - x <= 26) return;
      // With little room, calls would differ only in the part that is cut off.
      const name = right - x < 150 && row.label === "host" ? trace.nameOf(item).replace(/^ur(Enqueue)?/, "") : trace.nameOf(item);
      this.write("text", name, x, top + BAR / 2 + 1, right - x - 4);
    };
    pen.globalAlpha = chart.isSearching ? 0.25 : 1;
    each(row.items, bar);
    // On the axis of time, the next item would hide one that takes none.
    if (!chart.axis.instants) {
      each(row.timeless, (item) => {
        const { left, top } = this.boxOf(item);
        if (trace.queueOf(item)) this.box(trace.classOf(item), left - 2, top - 3, 4, BAR + 6);
        else this.box("call", left - 1, top, 1.5, BAR);
      });
    }
    pen.globalAlpha = 1;
    each(row.matched, (item) => {
      bar(item);
      const { left, right, top } = this.boxOf(item);
      this.box("accent", left, top + BAR + 1, Math.max(right - left - 1, 2), 3);
    });
    each(row.failed, (item) => this.outline("warn", item, 0));
    each(row.flagged, (item) => this.outline("bad", item, 0));
  }

  outline(color, item, margin) {
    const { pen } = this;
    const { left, right, top } = this.boxOf(item);
    pen.beginPath();
    pen.roundRect(left - margin, top - margin, Math.max(right - left - 1, 1) + 2 * margin, BAR + 2 * margin, 2 + margin);
    this.stroke(color, 2, []);
  }

  dependencies() {
    const { chart, trace } = this;
    const { from, to } = chart.axis;
    const [left, right] = [chart.placeOf(GUTTER), chart.placeOf(chart.width)];
    const arrows = [];
    for (let i = 0; i < trace.waits.length && arrows.length <= MAX_ARROWS; i += 2) {
      const [later, earlier] = [trace.waits[i], trace.waits[i + 1]];
      // Within a row, the order can be seen without an arrow.
      if (to[earlier] <= right && from[later] >= left && chart.rowOf[later] !== chart.rowOf[earlier]) arrows.push([earlier, later]);
    }
    if (arrows.length <= MAX_ARROWS) for (const [earlier, later] of arrows) this.arrow("quiet", earlier, later);
  }

  /** Draws an arrow from the end of one command to the start of another that waited for it. */
  arrow(color, earlier, later) {
    const { pen } = this;
    const [a, b] = [this.boxOf(earlier), this.boxOf(later)];
    const bend = clamp((b.left - a.right) / 2, 14, 60);
    pen.beginPath();
    pen.moveTo(a.right - 1, a.middle);
    pen.bezierCurveTo(a.right + bend, a.middle, b.left - bend - 4, b.middle, b.left - 4, b.middle);
    this.stroke(color, color === "accent" ? 1.5 : 1, []);
    pen.beginPath();
    pen.moveTo(b.left, b.middle);
    pen.lineTo(b.left - 6, b.middle - 3.5);
    pen.lineTo(b.left - 6, b.middle + 3.5);
    pen.fillStyle = this.colors[color];
    pen.fill();
  }

  /** Draws a line from a call to its command, between the rows. */
  tether(call, command) {
    const { pen } = this;
    const [a, b] = [this.boxOf(call), this.boxOf(command)];
    const [from, to] = [a, b].map(({ left, right }) => left + Math.min(4, (right - left) / 2));
    pen.beginPath();
    pen.moveTo(from, a.top + BAR);
    pen.lineTo(from, b.top - 7);
    pen.lineTo(to, b.top - 7);
    pen.lineTo(to, b.top);
    this.stroke("accent", 1.5, [2, 3]);
  }

  stroke(color, width, dashes) {
    const { pen } = this;
    pen.strokeStyle = this.colors[color];
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    pen.stroke();
  }

  selection() {
    const { selected, related } = this.chart;
    if (selected === NONE) return;
    for (const item of related.waitsFor.slice(0, MAX_ARROWS)) this.arrow("accent", item, selected);
    for (const item of related.awaitedBy.slice(0, MAX_ARROWS)) this.arrow("accent", selected, item);
    for (const item of related.enqueuedBy) this.tether(item, selected);
    for (const item of related.enqueues.slice(0, MAX_ARROWS)) this.tether(selected, item);
    this.outline("accent", selected, this.trace.flagged.has(selected) ? 2.5 : 0);
  }

  /** Pins each finding's number to its items, and joins the two sides of a race. */
  findings() {
    const { pen, chart } = this;
    const pins = new Map();
    pen.font = `bold ${this.font.replace("12px", "10px")}`;
    pen.textAlign = "center";
    for (const { number, items, isPair } of this.trace.findings) {
      const points = items.map((item) => {
        const { left, right, top } = this.boxOf(item);
        const earlierPins = pins.get(item) ?? 0;
        pins.set(item, earlierPins + 1);
        // The pins of a race face each other, which keeps its line off their names.
        const isLater = isPair && chart.axis.from[item] >= Math.min(...items.map((side) => chart.axis.to[side]));
        const x = isLater ? left + 17 * earlierPins : right - Math.min(9, (right - left) / 2) - 17 * earlierPins;
        const isInView = right > GUTTER && left < chart.width;
        return { x: isInView ? clamp(x, GUTTER + 8, chart.width - 8) : x, y: top - 1 };
      });
      if (isPair) this.race(...points);
      for (const { x, y } of points) this.pin(String(number), x, y);
    }
    pen.font = this.font;
    pen.textAlign = "left";
  }

  race(a, b) {
    const { pen } = this;
    const [x, y] = [(a.x + b.x) / 2, (a.y + b.y) / 2 - (a.y === b.y ? 8 : 0)];
    pen.beginPath();
    pen.moveTo(a.x, a.y);
    pen.lineTo(x, y);
    pen.lineTo(b.x, b.y);
    this.stroke("bad", 1.5, [5, 3]);
    if (Math.abs(a.x - b.x) > 70) this.pin("race", x, y);
  }

  pin(text, x, y) {
    const { pen } = this;
    const width = Math.max(15, pen.measureText(text).width + 9);
    pen.fillStyle = this.colors.bad;
    pen.beginPath();
    pen.roundRect(x - width / 2, y - 7.5, width, 15, 7.5);
    pen.fill();
    pen.fillStyle = this.colors.card;
    pen.fillText(text, x, y + 0.5);
  }

  labels(shown) {
    this.box("card", 0, 0, GUTTER, this.chart.height);
    this.box("line", GUTTER - 1, 0, 1, this.chart.height);
    for (const [{ label, detail }, top] of shown) {
      if (!label) continue;
      this.box("grid", 0, top, GUTTER - 1, 1);
      const width = this.write("text", label, 10, top + ROW / 2 + 1, GUTTER - 20);
      this.pen.font = this.font.replace("12px", "10px");
      this.write("quiet", detail, 16 + width, top + ROW / 2 + 1.5, GUTTER - 20 - width);
      this.pen.font = this.font;
    }
  }

  /** Returns the places of the ruler's labels, with their texts. */
  ticks() {
    const { chart } = this;
    const { instants, arrivals } = chart.axis;
    const [left, right, least] = [chart.placeOf(GUTTER), chart.placeOf(chart.width), 110 / chart.scale];
    const ticks = [];
    if (instants) {
      for (let place = left; ; ) {
        const i = firstWhere(arrivals.length, (i) => arrivals[i] >= place);
        if (!(arrivals[i] <= right)) return ticks;
        ticks.push({ x: chart.pixelOf(arrivals[i]), text: formatTime(instants[i], 100) });
        place = arrivals[i] + least;
      }
    }
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    const first = Math.ceil(Math.max(left, 0) / step);
    for (let i = 0; (first + i) * step <= right && i < chart.width; i++) {
      ticks.push({ x: chart.pixelOf((first + i) * step), text: formatTime((first + i) * step, step) });
    }
    return ticks;
  }

  /** Draws the ruler, and above it the whole run with the part in view. */
  header(ticks) {
    const { pen, chart, trace } = this;
    const { from, to } = chart.axis;
    this.box("card", 0, 0, chart.width, HEADER);
    this.box("line", 0, HEADER - 1, chart.width, 1);
    this.write("quiet", "whole run", 10, OVERVIEW / 2 + 2, GUTTER);
    this.write("quiet", chart.axis.instants ? "not to scale" : "virtual time", 10, HEADER - 10, GUTTER);
    for (const { x, text } of ticks) {
      this.box("line", Math.round(x), HEADER - 16, 1, 16);
      if (x + 5 + pen.measureText(text).width < chart.width) this.write("quiet", text, x + 5, HEADER - 10, 104);
    }
    const [first, last] = chart.whole();
    const scale = (chart.width - GUTTER) / (last - first);
    const pixel = (place) => GUTTER + (place - first) * scale;
    const strip = (color, item, top, height) => this.box(color, pixel(from[item]), top, Math.max(1.5, (to[item] - from[item]) * scale), height);
    this.box("inset", GUTTER, 2, chart.width, OVERVIEW - 2);
    this.eachShown(chart.commands, first, last, 1 / scale, (item) => strip(trace.classOf(item), item, 6, 8));
    this.eachShown(chart.matches, first, last, 1 / scale, (item) => strip("accent", item, 14, 3));
    this.eachShown(chart.flagged, first, last, 1 / scale, (item) => strip("bad", item, 6, 8));
    const left = pixel(chart.placeOf(GUTTER));
    pen.beginPath();
    pen.rect(left + 0.5, 2.5, Math.max(3, pixel(chart.placeOf(chart.width)) - left - 1), OVERVIEW - 3);
    this.stroke("quiet", 1, []);
  }
}

