//go:build amd64 || arm64

package framepointer

// ReturnAddress returns the address to which its caller will return. Unlike [runtime.Callers], it
// knows nothing of inlining, and does not skip the wrappers that the compiler makes.
func ReturnAddress() uintptr
