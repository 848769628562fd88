// Package point has the types of the fields of urmock.Hooks: for each entry point, a
// [callbacks.Point] whose hooks take that call's parameters. Tests need not import it.
//
// These are generated types, and not instances of the generic Point, because Go
// compiles the methods of an instance again in every package that can reach it. With
// an instance for each entry point, that would be most of the time to build a test.
package point
