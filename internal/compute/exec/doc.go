// Package exec runs SPIR-V kernels, with every access checked by package check.
//
// [Build] makes a [Program] in an address space, and its kernels are launched like any
// other [launch.Kernel]. A kernel is compiled when it is first launched with a given
// work-group size: package lower translates it, package ir optimises it, and this
// package assigns registers and chooses a routine for each instruction (code.go).
//
// # Lanes and registers
//
// A machine interprets the code as a GPU would run it, one instruction for many
// work-items at a time. Each work-item is a lane, and the lanes of one machine are a
// batch: a work-group, or several that do not synchronise with each other. A value that is the same in
// every lane is uniform and takes one slot of the register file. Any other is varying
// and takes a row, with a slot for each lane.
//
// When a branch sends lanes different ways, the scheduler runs the set that is at the
// earliest block and queues the others. Blocks are ordered so that the sets converge
// again where their paths join (schedule.go).
//
// # A worked example
//
// One work-group of four work-items runs this kernel, with n = 3:
//
//	size_t i = get_global_id(0);    // block 0
//	if (i < n)
//		out[i] = 2 * in[i];         // block 1
//	barrier(CLK_GLOBAL_MEM_FENCE);  // block 2
//
// The machine then takes these steps:
//
//  1. It puts n and the two pointers in one slot each, and makes lanes 0 to 3 active.
//  2. In block 0, i is the row [0 1 2 3]. One loop over it gives the row [1 1 1 0].
//  3. The branch diverges. Lane 3 is queued at block 2, and lanes 0 to 2 stay active.
//  4. In block 1, the load is one [check.Row] for all three lanes, and so is the
//     store. Had in[2] been out of bounds, the fast path would have stopped at lane 2,
//     and the slow path would have reported it and read zero (load.go).
//  5. Lanes 0 to 2 join lane 3 at block 2. The whole work-group has arrived, so the
//     barrier runs. Had it been inside the if statement, three lanes would be left
//     waiting with nothing else to run, which is reported as barrier divergence.
//
// # Machine code
//
// Once a kernel has been interpreted for about as long as compiling takes, each run of
// instructions without side effects becomes a routine of package jit (pieces.go). It reads and
// writes the same registers, but stores only the results that are read elsewhere. Accesses,
// barriers and the scheduler stay in Go, so they happen in the same order either way.
//
// The interpreter remains the definition. It takes over a piece for the lanes that a routine
// declines, or in which an operand is undefined (accelerate.go), and it runs everything on
// processors without AVX-512.
//
// # Other mechanisms
//
//   - Undefined bits follow each value through calculations, and are reported when they
//     decide a branch or an address, or are stored to global memory (taint.go). They
//     come from uninitialised memory, and from undefined arithmetic (hazard.go).
//   - A single active lane runs in a scalar form with less overhead (scalar.go), which has
//     machine code of its own (segments.go). That makes accesses too, within ranges that the
//     checker has opened (windows.go).
//   - A large launch is split across cores, and run again in order if the parts turn
//     out to depend on each other (parts.go, postpone.go).
//   - A kernel with much to do gets wider batches. Work-groups with barriers or local memory then
//     share one too, if they are sure to reach each barrier together (shape.go).
//   - Reads of local memory that nothing writes between two barriers are not checked for races
//     (phases.go).
package exec
