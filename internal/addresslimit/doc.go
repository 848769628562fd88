// Package addresslimit makes a process that runs into its limit on address space (ulimit -v)
// or on data (ulimit -d) say so and end with status 2, where Go's runtime would dump its
// goroutines. Import it for that effect, which needs Linux and cgo.
//
// The runtime reserves about 700 MB before any Go code runs, so the work is done in C.
package addresslimit
