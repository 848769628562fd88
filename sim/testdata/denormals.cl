// Each result is computed from or to a denormal, given 0x1p-140 and 0x1p-120 in v[0] and v[1].
kernel void denormals(global float *v) {
  float tiny = v[0], small = v[1];
  v[2] = tiny + 0.0f;
  v[3] = -small * 0x1p-20f;
  v[4] = tiny * 0x1p100f + small;
  v[5] = sqrt(tiny);
  v[6] = tiny > 0;
  v[7] = dot((float2)(tiny, small), (float2)(0x1p100f, 0));
  v[8] = (double)small * 0x1p-20;
  // These only move the bits.
  v[9] = fabs(-tiny);
  v[10] = vload2(0, v).x;
}
