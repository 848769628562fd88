// Atomics that decide a loop: keys go into a hash table by compare and exchange.
kernel void table(global uint *slots, global uint *counts) {
  uint key = get_global_id(0) % 50000 + 1, at = key * key * 2654435761u >> 15;
  for (;; at = (at + 1) % 131072) {
    uint old = atomic_cmpxchg(&slots[at], 0, key);
    if (old == 0 || old == key) {
      atomic_inc(&counts[old != 0]);
      return;
    }
  }
}
