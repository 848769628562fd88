// Package framepointer reads a function's return address from its stack frame, which takes a
// fiftieth of the time of [runtime.Callers].
package framepointer
