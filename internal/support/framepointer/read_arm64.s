#include "textflag.h"

// This function has no frame, so R29 is still its caller's. The saved link register lies just above that.
TEXT ·ReturnAddress(SB), NOSPLIT|NOFRAME, $0-8
	MOVD 8(R29), R0
	MOVD R0, ret+0(FP)
	RET
