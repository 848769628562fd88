//go:build !amd64 && !arm64

package framepointer

// ReturnAddress returns zero, as Go keeps no frame pointers on this architecture.
func ReturnAddress() uintptr { return 0 }
