// The list of calls and commands. Only the lines in view are elements.

const LINE = 22;
/** Browsers limit an element's height, so a longer list scrolls by more than a line for each line's height. */
const MAX_LIST_HEIGHT = 8e6;
/** The fields of a command that its name and its place on the chart already give. */
const SHOWN_ELSEWHERE = new Set(["command", "kind", "kernel", "device", "queued", "start", "end", "after", "raced", "mark"]);

class List {
  /** onPick is called with the item that is clicked. */
  constructor(scroller, onPick) {
    this.scroller = scroller;
    this.sizer = scroller.firstElementChild;
    this.lines = this.sizer.firstElementChild;
    this.redraw = perFrame(() => this.draw());
    scroller.addEventListener("scroll", this.redraw);
    scroller.addEventListener("click", ({ target }) => {
      const line = target.closest("[role=option]");
      if (line) onPick(Number(line.dataset.index));
    });
  }

  /** Lists some items, in order, or all if that is null. */
  show(trace, items) {
    Object.assign(this, { trace, items, count: items?.length ?? trace.count, selected: NONE });
    this.sizer.style.height = `${Math.min(this.count * LINE, MAX_LIST_HEIGHT)}px`;
    this.lines.replaceChildren();
    this.scroller.scrollTop = 0;
    this.redraw();
  }

  get pageSize() {
    return Math.floor(this.scroller.clientHeight / LINE);
  }

  get pixelsPerLine() {
    return (this.scroller.scrollHeight - this.scroller.clientHeight) / (this.count - this.pageSize) || LINE;
  }

  get firstShown() {
    return Math.round(this.scroller.scrollTop / this.pixelsPerLine);
  }

  itemAt(position) {
    return this.items ? this.items[position] : position;
  }

  /** Returns the position of an item or, if it is not listed, of the next one that is. */
  positionOf(item) {
    return firstWhere(this.count, (position) => this.itemAt(position) >= item);
  }

  /** Returns the item some lines from the selection. It stops at the ends, or else wraps around. */
  neighbour(steps, wraps) {
    if (this.count === 0) return this.selected;
    let position = this.positionOf(this.selected);
    if (steps > 0 && this.itemAt(position) !== this.selected) position--;
    position += steps;
    return this.itemAt(wraps ? (position + this.count) % this.count : clamp(position, 0, this.count - 1));
  }

  select(item) {
    this.selected = item;
    const [position, first, size] = [this.positionOf(item), this.firstShown, this.pageSize];
    if (item !== NONE && (position < first || position >= first + size)) {
      const isNextToView = position === first - 1 || position === first + size;
      this.scroller.scrollTop = (isNextToView ? first + Math.sign(position - first) : position - (size >> 1)) * this.pixelsPerLine;
    }
    this.redraw();
  }

  draw() {
    const first = this.firstShown;
    const lines = Array.from({ length: Math.min(this.pageSize, this.count - first) }, (_, i) => this.line(first + i));
    this.lines.replaceChildren(...lines);
    const active = lines.find((line) => line.getAttribute("aria-selected") === "true");
    if (active) this.scroller.setAttribute("aria-activedescendant", active.id);
    else this.scroller.removeAttribute("aria-activedescendant");
  }

  line(position) {
    const { trace } = this;
    const item = this.itemAt(position);
    const fields = trace.fieldsOf(item).filter(([key]) => !SHOWN_ELSEWHERE.has(key));
    const classes = [trace.classOf(item), trace.queueOf(item) && "command", trace.failed.has(item) && "refused", trace.flagged.has(item) && "flagged"];
    const attributes = {
      role: "option", id: `item-${item}`, class: classes.filter(Boolean).join(" "), "data-index": item,
      "aria-selected": item === this.selected, "aria-posinset": position + 1, "aria-setsize": this.count,
    };
    return element("div", attributes,
      element("span", { class: "when" }, formatTime(trace.start[item], trace.start[item] / 1e5)),
      element("i", {}),
      element("span", { class: "name" }, trace.nameOf(item)),
      element("span", { class: "quiet" }, fields.map((field) => field.join(": ")).join(", ").replace(", → ", " → ").slice(0, 400)));
  }
}

