// A timeline's calls, marks and commands, as pack.go wrote them. An item is known by its index,
// and the items are in the order of their starts.

/** The classes of item, which are also the names of their colours. */
const CLASSES = ["mark", "call", "enqueue", "wait", "kernel", "transfer", "other"];

const NONE = -1;

function decompress(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

class Trace {
  static async load(index) {
    const packed = JSON.parse(byId(`data-${index}`).textContent);
    return new Trace(...(await Promise.all([decompress(packed.columns).json(), decompress(packed.text).text()])));
  }

  constructor(columns, text) {
    this.columns = columns;
    this.count = columns.class.length;
    this.start = new Float64Array(this.count);
    this.end = new Float64Array(this.count);
    this.text = text;
    this.lineStarts = new Uint32Array(this.count + 1);
    for (let i = 0, time = 0; i < this.count; i++) {
      time += columns.gap[i];
      this.start[i] = time;
      this.end[i] = time + columns.duration[i];
      this.lineStarts[i + 1] = text.indexOf("\n", this.lineStarts[i]) + 1;
    }
    this.waits = columns.waits ?? [];
    this.enqueues = columns.enqueues ?? [];
    this.findings = columns.findings ?? [];
    this.failed = new Set(columns.failed);
    this.raced = new Set(columns.raced);
    this.flagged = new Set([...this.raced, ...this.findings.flatMap((f) => f.items)]);
  }

  classOf(item) {
    return CLASSES[this.columns.class[item]];
  }

  nameOf(item) {
    return this.columns.names[this.columns.name[item]] || "(end of mark)";
  }

  /** Returns a command's queue, or undefined for a call or a mark. */
  queueOf(item) {
    const index = this.columns.queue[item];
    return index === NONE ? undefined : this.columns.queues[index];
  }

  /** Returns an item's record as [key, value] pairs. Those that a call gave back come last, with an arrow. */
  fieldsOf(item) {
    const line = this.text.slice(this.lineStarts[item], this.lineStarts[item + 1]).trim();
    const fields = [];
    let [depth, field, prefix] = [0, "", ""];
    const finish = () => {
      const [, key, value] = /^(?:(\w+): )?(.*)$/s.exec(field.trim());
      if (value) fields.push([prefix + (key ?? "error"), value]);
      field = "";
    };
    // Quoted text may hold any of the signs that matter here.
    for (const [token] of line.replace(/^\w+\(/, "").matchAll(/"(?:[^"\\]|\\.)*"|[^"[\]{},)=]+|./gs)) {
      if (token === "[" || token === "{") depth++;
      if (token === "]" || token === "}") depth--;
      if (depth > 0 || !",)=".includes(token)) field += token;
      else finish();
      if (token === "=") prefix = "→ ";
    }
    finish();
    return fields;
  }

  /** Returns the partners of an item in a list of pairs, where it stands on side 0 or side 1. */
  partners(pairs, item, side) {
    const found = [];
    for (let i = 0; i < pairs.length; i += 2) if (pairs[i + side] === item) found.push(pairs[i + 1 - side]);
    return found;
  }

  /** Returns the items whose name or record holds the query, in any letter case. "usm#1" does not find usm#10. */
  search(query) {
    const source = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + (/#\d+$/.test(query) ? "(?!\\d)" : "");
    const pattern = new RegExp(source, "gi");
    const named = this.columns.names.map((name) => name.search(pattern) >= 0);
    const found = [];
    for (let item = 0, next = NONE; item < this.count; item++) {
      if (next < this.lineStarts[item]) {
        pattern.lastIndex = this.lineStarts[item];
        next = pattern.exec(this.text)?.index ?? Infinity;
      }
      if (next < this.lineStarts[item + 1] || named[this.columns.name[item]]) found.push(item);
    }
    return found;
  }
}

