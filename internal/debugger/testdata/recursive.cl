int fib(int n) {
  if (n < 2)
    return n;
  int a = fib(n - 1);
  int b = fib(n - 2);
  return a + b;
}

kernel void fibonacci(global int *in, global int *out) {
  int i = get_global_id(0);
  out[i] = fib(in[i]);
}

int twice(int x) { return 2 * x; }
int odd(int n);

int even(int n) {
  int seen = twice(n);
  return n == 0 ? fib(2) : seen + odd(n - 1);
}

int odd(int n) {
  return even(n - 1);
}

kernel void mutual(global int *in, global int *out) {
  out[0] = even(in[3]);
}
