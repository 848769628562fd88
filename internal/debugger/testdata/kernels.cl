// Each kernel takes in, which counts from 1, and out, which is uninitialised. Both have 1,024 ints.
#define KERNEL(name) kernel void name(global const int *in, global int *out)

KERNEL(scan) {
  local int sums[8];
  int i = get_local_id(0), n = get_local_size(0);
  sums[i] = in[get_global_id(0)];
  for (int d = 1; d < n; d *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int add = i >= d ? sums[i - d] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[i] += add;
  }
  out[get_global_id(0)] = sums[i];
}

typedef struct Node { float x; char name[4]; struct Node *next; } Node;
enum Mode { SUM, MAX = 5, NONE = -1 };
constant short table[2][3] = {{1, 2, 3}, {4, 5, -6}};

KERNEL(types) {
  Node last = {2.25f, "end", 0}, first = {1.5f, "one", &last};
  float4 v = (float4)(1, 2, 3, 0.1f);
  uchar3 bytes = (uchar3)(1, 65, 255);
  enum Mode mode = NONE;
  union { uint bits; float real; } both = {0x3f800000};
  bool yes = table[1][in[1]] < 0;
  long some[3];
  some[1] = -(1L << 40);
  out[0] = 0;
}

int square(int x) {
  int result = x * x;
  return result;
}

int norm(int a, int b) {
  int sum = square(a);
  sum += square(b);
  return sum;
}

KERNEL(calls) {
  int i = get_global_id(0);
  int total = norm(in[i], 2);
  {
    int i = -1;
    total += i;
  }
  out[i] = total;
}

KERNEL(branches) {
  int i = get_global_id(0), x = 0;
  if (i % 2)
    x = 10;
  else
    x = 20;
  for (int k = 0; k < i; k++) x++;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i] = x;
}

KERNEL(plane) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * get_global_size(0) + x] = 100 * y + x;
}

KERNEL(faulty) {
  int i = get_global_id(0), unset;
  printf("%d\n", i);
  out[i == 2 ? 1024 : i] = in[i];
  if (i == 1 && unset)
    out[0] = 0;
}

KERNEL(tickets) {
  int ticket = atomic_inc((global int *)in);
  out[get_global_id(0)] = ticket;
}

KERNEL(endless) {
  int rounds = 0;
  while (in[0] > 0)
    rounds++;
  out[0] = rounds;
}

int factorial(int n) {
  int rest = n < 2 ? 1 : factorial(n - 1);
  return n * rest;
}

KERNEL(recursion) {
  out[0] = factorial(in[2]);
}
