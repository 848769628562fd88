// The chart's view onto a trace, and how the pointer moves it. A place is a point on the axis.

const COLORS = ["call", "enqueue", "wait", "kernel", "transfer", "other", "card", "inset", "line", "grid", "text", "quiet", "accent", "chosen", "warn", "bad"];

class Chart {
  /** onPick is called with the item that is clicked, or NONE. */
  constructor(scroller, onPick) {
    this.scroller = scroller;
    this.canvas = scroller.querySelector("canvas");
    this.onPick = onPick;
    this.redraw = perFrame(() => this.draw());
    new ResizeObserver(this.redraw).observe(scroller);
    scroller.addEventListener("scroll", this.redraw);
    this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.canvas.addEventListener("pointerdown", (event) => this.press(event));
    this.canvas.addEventListener("pointermove", (event) => this.move(event));
    this.canvas.addEventListener("pointerup", (event) => this.release(event));
    this.canvas.addEventListener("pointercancel", () => (this.drag = null));
    this.canvas.addEventListener("dblclick", () => this.selected !== NONE && this.fit([this.selected]));
  }

  show(trace, axisName) {
    Object.assign(this, arrangeRows(trace), { trace, selected: NONE, matches: [], isSearching: false });
    this.commands = [];
    for (let item = 0; item < trace.count; item++) if (trace.queueOf(item)) this.commands.push(item);
    this.flagged = [...trace.flagged].sort((a, b) => a - b);
    this.canvas.parentElement.style.height = `${HEADER + this.rows.length * ROW + 4}px`;
    this.setAxis(axisName);
  }

  setAxis(name) {
    this.axis = makeAxis(name, this.trace, this.marks);
    this.setView(...this.whole());
  }

  /** Takes the items to bring out, or null for no search. */
  setMatches(matches) {
    this.isSearching = matches !== null;
    this.matches = matches ?? [];
    for (const row of this.rows) row.matched = [];
    for (const item of this.matches) this.rows[this.rowOf[item]].matched.push(item);
    this.redraw();
  }

  /** Marks an item and its relations, and pans to it if it is out of view. */
  select(item, related) {
    Object.assign(this, { selected: item, related });
    this.redraw();
    if (item === NONE) return;
    const [from, to] = [this.axis.from[item], this.axis.to[item]];
    if (to < this.left || from > this.left + this.span) this.centerOn(from);
    const top = this.rowOf[item] * ROW;
    this.scroller.scrollTop = clamp(this.scroller.scrollTop, top + ROW + HEADER + 4 - this.height, top);
  }

  get width() {
    return Math.max(this.scroller.clientWidth, GUTTER + 1);
  }

  get height() {
    return this.scroller.clientHeight;
  }

  /** The pixels for each unit of the axis. */
  get scale() {
    return (this.width - GUTTER) / this.span;
  }

  pixelOf(place) {
    return GUTTER + (place - this.left) * this.scale;
  }

  placeOf(pixel) {
    return this.left + (pixel - GUTTER) / this.scale;
  }

  topOf(row) {
    return HEADER + row * ROW - this.scroller.scrollTop;
  }

  /** Returns the ends of the widest view. */
  whole() {
    const { first, last } = this.axis;
    return [first - (last - first) / 80, last + (last - first) / 80];
  }

  setView(left, right) {
    const [first, last] = this.whole();
    this.span = clamp(right - left, this.axis.narrowest, last - first);
    this.left = clamp((left + right - this.span) / 2, first, last - this.span);
    this.redraw();
  }

  centerOn(place) {
    this.setView(place - this.span / 2, place + this.span / 2);
  }

  /** Pans by a share of the view. */
  pan(share) {
    this.centerOn(this.left + this.span * (0.5 + share));
  }

  /** Zooms in by a factor about a place, which by default is the selection if that is in view. */
  zoom(factor, about) {
    const chosen = (this.axis.from[this.selected] + this.axis.to[this.selected]) / 2;
    about ??= chosen >= this.left && chosen <= this.left + this.span ? chosen : this.left + this.span / 2;
    const span = Math.max(this.span / factor, this.axis.narrowest);
    const left = about - ((about - this.left) * span) / this.span;
    this.setView(left, left + span);
  }

  /** Zooms to some items and their surroundings. */
  fit(items) {
    const left = Math.min(...items.map((item) => this.axis.from[item]));
    const right = Math.max(...items.map((item) => this.axis.to[item]));
    const margin = (right - left) * 0.6 || this.axis.narrowest * 250;
    this.setView(left - margin, right + margin);
  }

  /** Returns the item of a row that is nearest to a place, and how far off it is. */
  nearest({ items }, place) {
    const { from, to } = this.axis;
    const next = firstWhere(items.length, (i) => from[items[i]] > place);
    const [before, after] = [items[next - 1], items[next]];
    const [behind, ahead] = [Math.max(0, place - (to[before] ?? -Infinity)), (from[after] ?? Infinity) - place];
    return behind <= ahead ? [before, behind] : [after, ahead];
  }

  /** Returns the item some steps along the selection's row, or some rows away. */
  neighbour(steps, rows) {
    if (this.selected === NONE) return this.nearest(this.rows[this.rowOf[this.commands[0] ?? 0]], this.left)[0];
    const row = this.rows[clamp(this.rowOf[this.selected] + rows, 0, this.rows.length - 1)];
    if (row !== this.rows[this.rowOf[this.selected]]) return this.nearest(row, this.axis.from[this.selected])[0];
    return row.items[clamp(firstWhere(row.items.length, (i) => row.items[i] >= this.selected) + steps, 0, row.items.length - 1)];
  }

  itemAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY - this.topOf(0)) / ROW)];
    if (!row || offsetY < HEADER || offsetX < GUTTER) return NONE;
    const place = this.placeOf(offsetX);
    if (!this.axis.instants && row.timeless.length > 0) {
      // One that takes no time is drawn on top, and could not be hit otherwise.
      const [item, distance] = this.nearest({ items: row.timeless }, place);
      if (distance * this.scale < 3) return item;
    }
    const [item, distance] = this.nearest(row, place);
    return distance * this.scale < 5 ? item : NONE;
  }

  wheel(event) {
    const zooms = event.ctrlKey || event.metaKey;
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    // A plain turn of the wheel scrolls the page.
    if (!this.trace || !(zooms || sideways || event.shiftKey)) return;
    event.preventDefault();
    const pixels = (sideways ? event.deltaX : event.deltaY) * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 16);
    if (zooms) this.zoom(Math.exp(-clamp(pixels, -40, 40) / 100), this.placeOf(event.offsetX));
    else this.pan(pixels / (this.width - GUTTER));
  }

  press(event) {
    if (!this.trace || event.button !== 0) return;
    this.drag = { x: event.offsetX, hasMoved: false, onOverview: event.offsetY < OVERVIEW };
    this.canvas.setPointerCapture(event.pointerId);
    this.move(event);
  }

  move(event) {
    const { drag, trace } = this;
    if (drag?.onOverview) {
      const [first, last] = this.whole();
      this.centerOn(first + ((last - first) * (event.offsetX - GUTTER)) / (this.width - GUTTER));
    } else if (drag && (drag.hasMoved || Math.abs(event.offsetX - drag.x) > 3)) {
      this.pan((drag.x - event.offsetX) / (this.width - GUTTER));
      Object.assign(drag, { x: event.offsetX, hasMoved: true });
    } else if (trace) {
      const item = this.itemAt(event);
      this.canvas.style.cursor = item === NONE ? "grab" : "pointer";
      this.canvas.title = item === NONE ? "" : `${trace.nameOf(item)}, ${formatTime(trace.end[item] - trace.start[item])}`;
    }
  }

  release(event) {
    if (this.drag && !this.drag.hasMoved && !this.drag.onOverview) this.onPick(this.itemAt(event));
    this.drag = null;
  }

  /** Has the colours read from the style sheet again, as after a change of theme. */
  restyle() {
    this.colors = null;
    this.redraw();
  }

  draw() {
    if (!this.trace) return;
    const { canvas } = this;
    this.colors ??= Object.fromEntries(COLORS.map((name) => {
      canvas.style.color = `var(--${name})`;
      return [name, getComputedStyle(canvas).color];
    }));
    canvas.style.height = `${this.height}px`;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    new Painter(this).paint();
    this.scroller.dataset.view = `${this.left} ${this.left + this.span}`;
  }
}

