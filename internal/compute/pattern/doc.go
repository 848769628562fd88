// Package pattern describes one instruction's accesses by many lanes as a whole, so that they can be
// checked in a time that does not depend on their number.
//
// The addresses that an instruction gives its lanes nearly always keep their distances from each
// other, from one batch or iteration to the next. In a work-group of 16 by 16 that reads a matrix
// of 1,024 floats a row, they are 0, 4, … 60, then 4096, 4100, … and so on. Those distances are
// a [Pattern]. What holds for a pattern is worked out once: how far it reaches, whether two lanes
// share a word, and which of its lanes a second pattern would touch. An [Access] is then only a
// pattern, a base and the active [Lanes].
//
// Patterns are found by looking at the addresses, not at the code that computes them. A [Finder]
// compares each access with the pattern that its instruction had last time, which takes a few
// vector instructions.
package pattern
