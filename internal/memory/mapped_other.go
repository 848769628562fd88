//go:build !linux

package memory

// IsMapped knows no address here. It is C programs that leave stray ones in
// arguments, and they run on Linux.
func IsMapped(uint64) bool { return false }

// HostHasRoom cannot tell here, and says yes.
func HostHasRoom(uint64) bool { return true }

func willWrite([]byte) {}
