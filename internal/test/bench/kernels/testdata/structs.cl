// An array of structs whose members have different widths.
typedef struct {
  uchar kind, flags;
  ushort age;
  uint charge;
  ulong id;
} Particle;

kernel void structs(global Particle *particles, global uint *samples) {
  size_t i = get_global_id(0);
  global Particle *p = &particles[i];
  p->kind += i % 7;
  p->flags ^= p->kind;
  p->age += p->flags;
  p->charge = p->charge * 3 + p->age;
  p->id += p->charge;
  if (i % 16384 == 9)
    samples[i / 16384] = p->id;
}
