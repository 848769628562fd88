//go:build !linux

package memory

func (*pageTable) mapLazily(uint64) bool { return false }

func giveBackPages([]byte) {}

func addressSpaceLimit() (bytes uint64, limited bool) { return 0, false }

func faultInHuge([]byte, *byte) {}
