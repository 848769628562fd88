// Package addresslimit lets Go's runtime work under a limit on address space (ulimit -v).
// A process that does reach that limit, or the one on data (ulimit -d), says so and ends with
// status 2, where the runtime would dump its goroutines. As the package sees each of the
// runtime's mappings, it also asks for huge pages behind the start of the heap. Import it for
// these effects, which need Linux and cgo.
//
// The runtime reserves its address space before any Go code runs, so the work is done in C.
package addresslimit
