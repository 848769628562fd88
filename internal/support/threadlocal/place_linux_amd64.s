#include "textflag.h"

// func loadAt(offset place) unsafe.Pointer
TEXT ·loadAt(SB), NOSPLIT, $0-16
	MOVQ offset+0(FP), AX
	BYTE $0x64 // This prefix makes the next address relative to FS, the thread pointer.
	MOVQ (AX), AX
	MOVQ AX, ret+8(FP)
	RET
