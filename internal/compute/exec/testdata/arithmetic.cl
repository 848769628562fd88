// Laid out as verdicts.cl. Operands come from one, so that nothing is folded.
#define KERNEL(name) kernel void name(global uint *zeros, global uint *fresh, uint one)
#define G ((int)get_global_id(0))
#define CHECK(ok) do { if (!(ok)) printf("line %d failed\n", __LINE__); } while (0)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// expect: clean
KERNEL(integers) {
  int n = -7 * one - 8 * G;
  CHECK(n / 8 == -G && n % 8 == -7 && n >> 3 == -G - 1 && -n == 8 * G + 7 && ~n == 8 * G + 6);
  CHECK((uint)n / (8 * one) == 0x1FFFFFFF - G && (uint)n % (8 * one) == 1 && (uint)n >> 31 == 1);
  CHECK((long)n * (1L << 40) < 0 && (ulong)(uint)n > 1UL << 31 && (uchar)n == (249 - 8 * G & 255));
  CHECK(min(n, 1) == n && max((uint)n, 1u) == (uint)n && clamp(n, -3, 3) == -3 && abs(n) == 8 * G + 7);
  CHECK(convert_uchar_sat(n) == 0 && add_sat(INT_MIN, n) == INT_MIN && mul_hi(n, 1 << 30) == n >> 2);
  CHECK(rotate(one, 33u) == 2 && popcount(one * 255) == 8 && bitselect(0xF0u * one, 0x0Fu, 0x3Cu) == 0xCC);
}

#define FLOATS(T) {                                                                     \
  T x = (T)one + (T)G / 4, nan = (x - x) / (x - x), inf = x / (x - x);                  \
  CHECK(x * 4 - 4 == G && -x < 0 && x >= 1 && x <= 9 && x != 0 && (int)-x == -1 - G / 4); \
  CHECK(!(nan < x) && !(nan >= x) && nan != nan && isnan(nan) && isunordered(x, nan));  \
  CHECK(isinf(inf) && !isfinite(inf) && isnormal(x) && !isnormal(x - x) && signbit(-x)); \
  CHECK(isordered(x, inf) && islessgreater(x, inf) && !islessgreater(x, nan));          \
  CHECK(fma(x, (T)4, (T)-4) == G && sqrt((T)one * 16) == 4 && fmax(nan, x) == x);       \
  T whole;                                                                              \
  CHECK(fract(x, &whole) == (T)(G % 4) / 4 && whole == 1 + G / 4);                      \
}

// expect: clean
KERNEL(halves) FLOATS(half)

// expect: clean
KERNEL(floats) FLOATS(float)

// expect: clean
KERNEL(doubles) FLOATS(double)

// expect: clean
KERNEL(vectors) {
  float3 x = (float3)(3 * one, 4, 0), y = (float3)(0, 0, G);
  CHECK(length(x) == 5 && dot(x, x + y) == 25 && all(cross(x, y) == (float3)(4 * G, -3 * G, 0)));
  uchar8 bytes = as_uchar8(0x0807060504030201UL * one);
  CHECK(bytes.s6 == 7 && as_uint2(bytes).y == 0x08070605 && as_ulong(bytes.s76543210) >> 56 == 1);
  CHECK(shuffle(bytes, (uchar2)(G, 9)).x == G % 8 + 1 && any(bytes > (uchar8)(7)) && !any(bytes > (uchar8)(8)));
  int4 v = select((int4)(1), (int4)(2), (int4)(-one, one, 0, -G));
  CHECK(select(1u, 2u, one) == 2 && select(1u, 2u, one - 1) == 1 && shuffle2(v.lo, v.hi, (uint2)(0xFC * one)).x == 2);
  v[G % 2 + 1] += 10;
  CHECK(v.x == 2 && v[G % 2 + 1] == 11 && v[2 - G % 2] == 1 && v.w == (G ? 2 : 1));
}

static int classify(int n) {
  switch (n % 5) {
  case 0: return 10;
  case 1: case 3: n *= 2;
  case 4: break;
  default: return -1;
  }
  return n;
}

// expect: clean
KERNEL(control_flow) {
  int sum = 0, i = 0;
  while (i++ < G) {
    if (i % 3 == 0) continue;
    for (int j = 0; j < 4 * one; j++) {
      if (j == i) break;
      sum++;
    }
  }
  CHECK(sum == (G < 2 ? G : 4 * (G - G / 3) - 5));
  int want[5] = {10, 2 * G, -1, 2 * G, G};
  CHECK(classify(G) == want[G % 5]);
}
