// The less common functions of floats.
kernel void gamma(global int *probe) {
  float x = 0.1f + get_global_id(0) * 1e-4f, s = 0;
  for (int i = 0; i < 8; i++, x += 0.01f)
    s += tgamma(x) + atan2(x, 2.0f) + acos(x / 3) + cbrt(x) + fmod(9 * x, 0.7f) + sinh(x) + hypot(x, 2.0f) + tan(x / 2) + log1p(x) + erf(x);
  if (get_global_id(0) == 77) *probe = s;
}
