// Each work-item interprets its own program, so that neighbours seldom take the same branch.
kernel void machine(global const uint *code, global uint *probe) {
  uint g = get_global_id(0), pc = g, top = 0, stack[8] = {g};
  for (int i = 0; i < 256; i++) {
    uint word = code[pc++ % 256] * 2654435761u, *x = &stack[top % 8];
    switch (code[word >> 24] % 256 >> 5 | code[0]) {
    case 0: stack[++top % 8] = word; break;
    case 1: *x += stack[--top % 8]; break;
    case 2: *x *= word | 1; break;
    case 3: pc += *x % 5; break;
    case 4: *x = popcount(*x) + clz(word); break;
    case 5: *x /= word % 9 + 1; break;
    case 6: if (*x & 1) top--; break;
    default: *x ^= g;
    }
  }
  if (g % 128 == 0)
    probe[g / 128] = stack[top % 8];
}
