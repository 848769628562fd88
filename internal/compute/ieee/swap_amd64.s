#include "textflag.h"

// func swap(modes Modes) Modes
TEXT ·swap(SB), NOSPLIT, $0-12
	STMXCSR ret+8(FP)
	LDMXCSR modes+0(FP)
	RET
