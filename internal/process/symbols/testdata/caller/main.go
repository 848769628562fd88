// Caller prints the address of a call in an inlined function.
package main

import "runtime"

//go:noinline
func printCaller() {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	println(pc[0] - 1)
}

func inlined() { printCaller() }

func main() { inlined() }
