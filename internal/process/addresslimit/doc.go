// Package addresslimit lets Go's runtime work under a limit on address space (ulimit -v).
// A process that does reach that limit, or the one on data (ulimit -d), says so and ends with
// status 2, where the runtime would dump its goroutines. Import the package for these
// effects, which need Linux and cgo.
//
// The runtime reserves its address space before any Go code runs, so the work is done in C.
package addresslimit
