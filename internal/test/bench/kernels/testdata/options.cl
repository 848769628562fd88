// Heavy maths: the price of an option over a range of volatilities.
float normal(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

kernel void options(global const float *spot, global float *price, global int *probe) {
  uint g = get_global_id(0);
  float s = 50 + 20 * sin(spot[g]), sum = 0;
  for (int i = 1; i <= 8; i++) {
    float years = 0.25f * i, spread = pow(1.1f, years) * 0.2f * sqrt(years);
    float d = (log(s / 55) + 0.03f * years) / spread + spread / 2;
    sum += s * normal(d) - 55 * exp(-0.03f * years) * normal(d - spread);
  }
  price[g] = sum;
  if (g % 2048 == 0)
    probe[g / 2048] = 10 * sum;
}
