//go:build !linux

package calljson

// isMapped knows no address here. It is C programs that leave stray ones in
// arguments, and they run on Linux.
func isMapped(uint64) bool { return false }
