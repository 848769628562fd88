// The details of the selected item. Its buttons are served by start.js, as those of findings are.

/** How many related items of one kind are named. */
const MAX_RELATED = 12;

function relationsOf(trace, item) {
  return {
    racesWith: [...new Set(trace.findings.flatMap((f) => (f.isPair && f.items.includes(item) ? f.items : [])))].filter((i) => i !== item),
    waitsFor: trace.partners(trace.waits, item, 0),
    awaitedBy: trace.partners(trace.waits, item, 1),
    enqueuedBy: trace.partners(trace.enqueues, item, 0),
    enqueues: trace.partners(trace.enqueues, item, 1),
  };
}

function titleOf(trace, item) {
  const queue = trace.queueOf(item);
  return trace.nameOf(item) + (queue ? ` on ${queue.name}` : "");
}

/** Returns a text in which each name of an object is a button that searches for it. */
function withSearches(text) {
  return text.slice(0, 4000).split(/([a-z][a-z-]*#\d+)/).map((part, i) => (i % 2 ? element("button", { "data-search": part }, part) : part));
}

/** Returns what is shown while nothing is selected: the commands that took the most time. */
function summarize(trace, commands) {
  const totals = new Map();
  for (const item of commands) {
    const name = trace.nameOf(item);
    if (!totals.has(name)) totals.set(name, { name, count: 0, time: 0 });
    const total = totals.get(name);
    total.count++;
    total.time += trace.end[item] - trace.start[item];
  }
  const rows = [...totals.values()].sort((a, b) => b.time - a.time).slice(0, MAX_RELATED).flatMap(({ name, count, time }) => [
    element("dt", {}, formatTime(time, time / 100)),
    element("dd", {}, element("button", { "data-search": name }, name), ` × ${count.toLocaleString("en")}`),
  ]);
  const hint = element("p", { class: "quiet" }, "Select a call or a command to see its details.");
  return rows.length > 0 ? [element("h3", {}, "Where the device's time went"), hint, element("dl", {}, ...rows)] : [hint];
}

function describe(trace, item, related) {
  const record = trace.fieldsOf(item);
  const { command: id, kernel } = Object.fromEntries(record);
  const rows = [];
  const add = (label, ...content) => rows.push(element("dt", {}, label), element("dd", {}, ...content));
  const when = (other) => element("span", { class: "quiet" }, ` at ${formatTime(trace.start[other])}`);
  const addItems = (label, items) => {
    const buttons = items.slice(0, MAX_RELATED).map((other) => element("button", { "data-item": other }, titleOf(trace, other), when(other)));
    if (items.length > 0) add(label, ...buttons, items.length > MAX_RELATED ? `and ${items.length - MAX_RELATED} more` : "");
  };
  const [start, end] = [trace.start[item], trace.end[item]];
  addItems("races with", related.racesWith);
  add("time", end > start ? `${formatTime(end - start)}, from ${formatTime(start, 1)}` : `at ${formatTime(start, 1)}`);
  addItems("waits for", related.waitsFor);
  addItems("awaited by", related.awaitedBy);
  addItems("enqueued by", related.enqueuedBy);
  addItems("enqueues", related.enqueues);
  for (const [key, value] of record) if (!SHOWN_ELSEWHERE.has(key)) add(key, ...withSearches(value));
  if (kernel && kernel !== trace.nameOf(item)) add("symbol", kernel);

  const findings = trace.findings.filter((f) => f.items.includes(item));
  const causes = findings.map((f) => element("a", { class: "cause", href: `#finding-${f.number}` }, `Finding ${f.number}: ${f.kind}`));
  if (trace.raced.has(item) && related.racesWith.length === 0) {
    causes.push(element("p", { class: "cause" }, "It had a data race with a command that ran before it."));
  }
  const kind = id ? `command ${id}` : trace.classOf(item) === "mark" ? "mark" : "host call";
  const heading = element("h3", { class: trace.classOf(item) }, trace.nameOf(item), element("span", { class: "quiet" }, kind));
  return [heading, ...causes, element("dl", {}, ...rows)];
}

