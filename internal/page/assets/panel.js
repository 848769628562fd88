// The timeline's section: it keeps the chart, the list, the details and the search in step.

class Panel {
  constructor() {
    const select = (item) => this.select(item);
    this.section = byId("timeline");
    this.chart = new Chart(byId("chart"), select);
    this.list = new List(byId("list"), select);
    this.axisName = "time";
    byId("which").addEventListener("change", ({ target }) => this.open(target.value));
    byId("search").addEventListener("input", perFrame(() => this.trace && this.search()));
    this.section.addEventListener("keydown", (event) => {
      const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
      if (isPlain && this.trace && this.press(event)) event.preventDefault();
    });
    this.open(byId("which").value);
  }

  /** Shows a timeline. The promise says whether it is then the one on show. */
  async open(index) {
    if (index !== this.index) {
      this.index = byId("which").value = index;
      this.loading = this.load(index);
    }
    await this.loading;
    return index === this.index && Boolean(this.trace);
  }

  async load(index) {
    const { notice, totals } = byId("which").selectedOptions[0].dataset;
    const tell = (text) => Object.assign(byId("notice"), { textContent: text, hidden: !text });
    this.section.setAttribute("aria-busy", true);
    const trace = await Trace.load(index).catch((error) => void tell(`The timeline cannot be shown: ${error.message}`));
    if (index !== this.index) return;
    this.trace = trace;
    if (trace) {
      tell(notice);
      byId("totals").textContent = totals;
      this.chart.show(trace, this.axisName);
      this.showAxis();
      this.search();
      const [first] = trace.findings.flatMap((f) => f.items);
      this.select(first ?? NONE);
    }
    this.section.setAttribute("aria-busy", false);
  }

  select(item) {
    const { trace } = this;
    const related = item === NONE ? null : relationsOf(trace, item);
    this.chart.select(item, related);
    this.list.select(item);
    // The button that was pressed is about to go.
    if (byId("details").contains(document.activeElement)) byId("details").focus({ preventScroll: true });
    byId("details").replaceChildren(...(item === NONE ? summarize(trace, this.chart.commands) : describe(trace, item, related)));
    byId("details").scrollTop = 0;
    byId("spoken").textContent = item === NONE ? "" : titleOf(trace, item);
  }

  search() {
    const query = byId("search").value.trim();
    const matches = query ? this.trace.search(query) : null;
    byId("matches").textContent = matches ? `${matches.length.toLocaleString("en")} ${matches.length === 1 ? "match" : "matches"}` : "";
    this.chart.setMatches(matches);
    this.list.show(this.trace, matches);
    this.list.select(this.chart.selected);
    if (matches) this.list.scroller.scrollTop = 0;
  }

  searchFor(query) {
    byId("search").value = query;
    this.search();
  }

  showAxis() {
    for (const button of this.section.querySelectorAll("[data-axis]")) button.setAttribute("aria-pressed", button.dataset.axis === this.axisName);
  }

  /** Changes the axis, and keeps the same items in view. */
  setAxis(name) {
    const { chart, trace } = this;
    const [first, last] = chart.whole();
    const wasZoomed = chart.span < 0.99 * (last - first);
    const indexAt = (place) => Math.min(trace.count - 1, firstWhere(trace.count, (item) => chart.axis.from[item] >= place));
    const [left, right] = [indexAt(chart.left), indexAt(chart.left + chart.span)];
    chart.setAxis((this.axisName = name));
    if (wasZoomed && right - left > 2) chart.setView(chart.axis.from[left], chart.axis.from[right]);
    else if (wasZoomed) chart.fit([chart.selected === NONE ? left : chart.selected]);
    this.showAxis();
  }

  /** Does what a button asks for, as its data attributes say. */
  async follow({ timeline, item, finding, search, axis, key }) {
    if (!(await this.open(timeline ?? this.index))) return;
    if (search || item) this.searchFor(search ?? "");
    if (item) this.select(Number(item));
    if (finding) this.chart.fit(this.trace.findings.find((f) => f.number === Number(finding)).items);
    if (axis) this.setAxis(axis);
    if (key) this.viewKeys()[key]();
    if (timeline) {
      this.section.scrollIntoView();
      byId(search ? "list" : "chart").focus({ preventScroll: true });
    }
  }

  viewKeys() {
    const { chart } = this;
    const zoomIn = () => chart.zoom(2);
    const zoomOut = () => chart.zoom(0.5);
    return {
      "+": zoomIn, "=": zoomIn, w: zoomIn, "-": zoomOut, s: zoomOut,
      a: () => chart.pan(-0.2),
      d: () => chart.pan(0.2),
      f: () => chart.selected !== NONE && chart.fit([chart.selected]),
      0: () => chart.setView(...chart.whole()),
    };
  }

  /** Acts on a key, and reports whether it has a meaning where it was pressed. */
  press({ key, shiftKey, target }) {
    const { chart, list } = this;
    const inChart = (steps, rows) => () => this.select(chart.neighbour(steps, rows));
    const inList = (steps, wraps) => () => this.select(list.neighbour(steps, wraps));
    const escape = () => (byId("search").value ? this.searchFor("") : this.select(NONE));
    const keys = {
      search: { enter: inList(shiftKey ? -1 : 1, true), arrowdown: inList(1), arrowup: inList(-1), escape: () => (this.searchFor(""), byId("chart").focus()) },
      chart: {
        ...this.viewKeys(), escape, enter: () => byId("details").focus(),
        arrowleft: inChart(-1, 0), arrowright: inChart(1, 0), arrowup: inChart(0, -1), arrowdown: inChart(0, 1),
        home: inChart(-Infinity, 0), end: inChart(Infinity, 0),
      },
      list: {
        ...this.viewKeys(), escape, enter: () => byId("details").focus(),
        arrowup: inList(-1), arrowdown: inList(1), pageup: inList(-list.pageSize), pagedown: inList(list.pageSize),
        home: inList(-Infinity), end: inList(Infinity),
      },
    };
    const action = keys[target.id]?.[key.toLowerCase()];
    action?.();
    return Boolean(action);
  }
}

