//go:build !amd64

package ieee

// swap does nothing, since C programs are served only on x86-64.
func swap(modes Modes) Modes { return modes }
