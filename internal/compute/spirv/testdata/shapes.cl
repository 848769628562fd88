// To rebuild shapes.spv, in this folder: go run ../../clc/spv shapes.cl
typedef struct { char tag; float3 position; short extra; } Padded;
typedef struct __attribute__((packed)) { char tag; long value; } Packed;
typedef struct Node { global struct Node *next; int value; } Node;

constant short table[3] = {1, -2, 3};

int missing(int);

static inline __attribute__((always_inline)) void put(global long *out, long x) {
  *out = x;
}

__attribute__((reqd_work_group_size(4, 2, 1)))
kernel void shapes(global Padded *padded, global Packed *packed, global Node *node, global long *out) {
  local uint scratch[8];
  scratch[0] = table[padded->extra];
  switch (packed->value) {
  case -1:
  case 1L << 40:
    put(out, node->next->value);
  }
}

kernel void unresolved(global int *out) { *out = missing(1); }
