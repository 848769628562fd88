//go:build !linux

package memory

// Arena is Go's heap here, as native programs run on Linux.
type Arena struct{}

func (*Arena) take(size uint64) []byte { return make([]byte, size) }

func (*Arena) giveBack([]byte) {}
