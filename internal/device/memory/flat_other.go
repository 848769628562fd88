//go:build !linux

package memory

func (*pageTable) mapLazily(uint64) bool { return false }

func giveBackPages([]byte) {}

func addressSpaceIsLimited() bool { return false }

func faultInHuge([]byte, *byte) {}
