// Package check is the only path by which kernels reach memory. It finds accesses that
// are out of bounds, misaligned or to freed memory, and data races between work-items.
// It also tells its callers which bytes are uninitialised, and writes their findings.
//
// A [Checker] serves one launch. Work-items act through their [Group], in which each
// is a lane, numbered by its local linear id. A pointer refers to an [Object].
//
// # Races
//
// Two accesses to the same byte race if at least one writes, at least one is not
// atomic, and neither happens before the other; rule.go states this in code. Two
// non-atomic writes of the same value are tolerated. Happens-before comes from program
// order, barriers, meetings of part of a sub-group, and release-acquire chains of
// atomics. It does not come from the order in which the interpreter ran the lanes. An
// atomic counts as one only for the work-items in its scope (scope.go), and a release or an
// acquire orders only those (order.go).
//
// Each access gets a stamp: one integer that holds its work-group, the group's logical
// time, its lane and its place in the source. A barrier advances the time. Memory is
// divided into tiles of 4 KiB, and each tile has a shadow cell for every word or
// smaller unit. A cell keeps up to two stamps for each kind of access. A new access is
// compared with the conflicting stamps in its cells, and then recorded there.
//
// # A worked example
//
// One work-group of two work-items runs this kernel, where tmp is in local memory:
//
//	tmp[id] = in[id];               // A
//	barrier(CLK_LOCAL_MEM_FENCE);
//	out[id] = tmp[1-id];            // B
//	tmp[id] = 0;                    // C
//
// Writing a stamp as (time, lane, line), the shadow cell of tmp[0] changes as follows:
//
//	event              write slot   read slot   test
//	lane 0 writes, A   (0, 0, A)    empty       there is nothing to compare with
//	barrier                                     the time becomes 1
//	lane 1 reads, B    (0, 0, A)    (1, 1, B)   the write is from before the barrier
//	lane 0 writes, C   (1, 0, C)    (1, 1, B)   the read is another lane's, at time 1
//
// The last test fails and no atomic orders the two, so the checker reports that the
// write at C races with the read at B. The stamps give both work-items and both lines.
// A second barrier between B and C would make the time 2, and the test would pass.
//
// # Fast and slow paths
//
// A caller tries the fastest path that fits, and falls back for what it declines:
//
//   - [Group.LoadRow] and [Group.StoreRow] take a [Row], which is one access by all active
//     lanes, and check its pattern as a whole (row.go). They make no shadow cells: a log stands
//     in for those until an access may race, or needs a slower path (log.go).
//   - [Group.Gather], [Group.Scatter], [Group.Modify] and [Group.Atomics] take a
//     [Vector], which is one access by many lanes (vector.go, cursor.go).
//   - [Group.Load] and [Group.Store] take one aligned word of one lane, and use the log too
//     while there is one (word.go). Where nothing can race, [Group.Open] then lets machine code
//     make the instruction's next accesses by itself (window.go).
//   - [Group.Read], [Group.Write] and [Group.Atomic] take any access, and report
//     whatever is wrong with it (access.go, atomic.go).
//
// Orders through atomics are kept in a graph of releases, which is searched only when
// an access would otherwise be a race (order.go, release.go, knowledge.go, search.go).
// Long chains are crossed through an index (release_index.go, shortcut.go).
package check
