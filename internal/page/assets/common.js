// Helpers. The scripts of this folder are joined, in the order of their names, into one module.
// Only start.js, the last, runs anything. Text from the run reaches the page through text nodes alone.

const byId = (id) => document.getElementById(id);

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** Makes an element. Children that are strings become text. */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Returns the first index below count for which isPast holds, or count. It must hold from there on. */
function firstWhere(count, isPast) {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Writes nanoseconds in the unit that suits them, with the digits to tell apart times a step apart. */
function formatTime(ns, step = ns / 1000) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => ns >= size) ?? [1, "ns"];
  const digits = Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9));
  return `${Number((ns / size).toFixed(digits))} ${unit}`;
}

/** Returns a function that has work done before the next frame, once however often it is called. */
function perFrame(work) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      work();
    });
  };
}

