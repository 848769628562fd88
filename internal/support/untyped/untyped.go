// Package untyped adapts typed hooks to a point that takes any parameters, for the
// generated points that know their type. Its functions are not inlined, so that one
// copy of each closure serves every entry point.
package untyped

// Hook returns f for a point whose parameters are known to be of type P.
//
//go:noinline
func Hook[P, R any](f func(P) R) func(any) R {
	return func(params any) R { return f(params.(P)) }
}

// Around is [Hook] for an around hook.
//
//go:noinline
func Around[P any](f func(P, func() error) error) func(any, func() error) error {
	return func(params any, next func() error) error { return f(params.(P), next) }
}
