package pattern

import "golang.org/x/sys/cpu"

// HasAVX512 reports whether the processor has the vector instructions of x86-64-v4, and the bit
// instructions that come with those.
func HasAVX512() bool {
	x := &cpu.X86
	return x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL && x.HasAVX512CD && x.HasBMI1 && x.HasBMI2
}
