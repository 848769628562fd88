//go:build unix

#include "go_asm.h"
#include "textflag.h"

// The routine uses no stack, and returns straight to this function's caller. The runtime does
// not preempt a goroutine in code that it does not know, so the pointers stay valid.
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ f+0(FP), R13
	MOVL r+8(FP), AX
	MOVQ first+16(FP), CX
	MOVQ end+24(FP), R8
	ADDQ Frame_text(R13), AX
	MOVQ Frame_constants(R13), BX
	MOVQ Frame_Active(R13), DX
	MOVQ Frame_file(R13), DI
	MOVQ Frame_spills(R13), R9
	MOVQ Frame_Left(R13), R10
	MOVQ Frame_Taken(R13), R11
	ADDQ $Frame_status, R13
	IMUL3Q $(8*const_ChunkLanes), CX, SI
	ADDQ DI, SI
	JMP  AX

TEXT ·callSegment(SB), NOSPLIT, $0-64
	MOVQ f+0(FP), R13
	MOVL r+8(FP), AX
	MOVQ lane+16(FP), SI
	MOVQ end+24(FP), R8
	MOVQ cost+32(FP), CX
	MOVQ maxCost+40(FP), R10
	ADDQ Frame_text(R13), AX
	MOVQ Frame_constants(R13), BX
	MOVQ Frame_file(R13), DI
	MOVQ Frame_spills(R13), R9
	MOVQ Frame_Windows(R13), R13
	LEAQ (DI)(SI*8), SI
	MOVL $1, DX
	KMOVW DX, K1
	CALL AX
	VZEROUPPER
	MOVQ AX, next+48(FP)
	MOVQ CX, total+56(FP)
	RET
