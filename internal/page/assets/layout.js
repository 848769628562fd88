// Where items go: in which row, and from where to where along the axis.

/** A queue whose commands overlap more deeply than this shares its last row among them. */
const MAX_ROWS_PER_QUEUE = 8;

/**
 * Returns the rows from the top: the marks, the host's calls, and then each queue, which takes
 * several if its commands overlap. Also returns each item's row.
 */
function arrangeRows(trace) {
  const newRow = (label, detail) => ({ label, detail, items: [], timeless: [], failed: [], flagged: [], matched: [], busyUntil: 0 });
  const marks = newRow("marks", "");
  const host = newRow("host", "");
  const queues = new Map((trace.columns.queues ?? []).map((queue) => [queue, [newRow(queue.name, queue.device)]]));
  for (let item = 0; item < trace.count; item++) {
    const rows = queues.get(trace.queueOf(item));
    let row = trace.classOf(item) === "mark" ? marks : host;
    if (rows) {
      row = rows.find((r) => r.busyUntil <= trace.start[item]);
      if (!row && rows.length < MAX_ROWS_PER_QUEUE) rows.push(newRow("", ""));
      row ??= rows.at(-1);
      row.busyUntil = trace.end[item];
    }
    row.items.push(item);
    if (trace.end[item] === trace.start[item] && row !== marks) row.timeless.push(item);
    if (trace.failed.has(item)) row.failed.push(item);
    if (trace.flagged.has(item)) row.flagged.push(item);
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  const sorted = [...queues.values()].sort(([a], [b]) => compare(a.detail, b.detail) || compare(a.label, b.label));
  const rows = [marks, host, ...sorted.flat()].filter((row) => row.items.length > 0);
  const rowOf = new Uint32Array(trace.count);
  rows.forEach((row, index) => row.items.forEach((item) => (rowOf[item] = index)));
  return { rows, rowOf, marks: marks.items };
}

/** Returns the axis on which a unit is a nanosecond. */
function timeAxis(trace) {
  return { from: trace.start, to: trace.end.slice(), narrowest: 20 };
}

/**
 * Returns the axis on which each stretch between two instants is one unit wide, however long it took.
 * The items that take no time share some room at their instant.
 */
function orderAxis(trace) {
  const { start, end, count } = trace;
  const ends = end.slice().sort();
  const from = new Float64Array(count);
  const to = new Float64Array(count);
  const [instants, arrivals] = [[], []];
  for (let item = 0, ended = 0, x = 0; ended < count; x++) {
    const now = item < count ? Math.min(start[item], ends[ended]) : ends[ended];
    instants.push(now);
    arrivals.push(x);
    let timeless = 0;
    while (end[item + timeless] === now && start[item + timeless] === now) timeless++;
    for (const width = Math.min(0.2, 0.8 / timeless); timeless > 0; timeless--, item++) {
      from[item] = x;
      to[item] = x += width;
    }
    while (start[item] === now) from[item++] = x;
    while (ends[ended] === now) ended++;
  }
  for (let item = 0; item < count; item++) {
    if (end[item] > start[item]) to[item] = arrivals[firstWhere(instants.length, (i) => instants[i] >= end[item])];
  }
  return { from, to, narrowest: 1e-4, instants, arrivals };
}

/** Returns an axis by its name, with its extent. A mark reaches up to the next one. */
function makeAxis(name, trace, marks) {
  const axis = name === "order" ? orderAxis(trace) : timeAxis(trace);
  axis.first = axis.from[0];
  axis.last = axis.to.reduce((a, b) => Math.max(a, b), axis.first + axis.narrowest);
  marks.forEach((item, i) => {
    if (trace.columns.names[trace.columns.name[item]]) axis.to[item] = axis.from[marks[i + 1]] ?? axis.last;
  });
  return axis;
}

