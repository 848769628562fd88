#include "textflag.h"

// This function has no frame, so BP is still its caller's. The return address lies just above that.
TEXT ·ReturnAddress(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ 8(BP), AX
	MOVQ AX, ret+0(FP)
	RET
