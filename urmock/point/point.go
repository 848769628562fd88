// Package point has the types of the fields of urmock.Hooks: for each entry point, a
// [callbacks.Point] whose hooks take that call's parameters. Tests need not import it.
//
// These are generated types, and not instances of the generic Point, because Go
// compiles the methods of an instance again in every package that can reach it. With
// an instance for each entry point, that would be most of the time to build a test.
package point

// untyped returns f for a point whose parameters are known to be of type P.
// It is not inlined, so that one copy of the closure serves every entry point.
//
//go:noinline
func untyped[P, R any](f func(P) R) func(any) R {
	return func(params any) R { return f(params.(P)) }
}

// untypedAround is untyped for an around hook.
//
//go:noinline
func untypedAround[P any](f func(P, func() error) error) func(any, func() error) error {
	return func(params any, next func() error) error { return f(params.(P), next) }
}
