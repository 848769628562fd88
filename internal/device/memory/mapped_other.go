//go:build !linux

package memory

// IsMapped always reports false here. Only C programs pass wild addresses, and they run on
// Linux.
func IsMapped(uint64) bool { return false }

// HostHasRoom always reports true here, as there is no way to tell.
func HostHasRoom(uint64) bool { return true }
