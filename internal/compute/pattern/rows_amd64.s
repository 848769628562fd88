// The loops of rows.go, for AVX-512. Each iteration serves a chunk of eight lanes, whose bits in the
// set of active lanes are one byte. A masked instruction touches no memory for an inactive lane.

#include "go_asm.h"
#include "textflag.h"

#define ADJACENT 1

// The registers of loadChunks and storeChunks:
//
//	DI  the chunk's part of the row     R9   the kinds of the chunks     CX   the chunk's number
//	SI  the data, plus the base         R10  the active lanes            AX   its active lanes
//	R8  the chunk's offsets             R11  the end of the chunks
#define BEGIN_MOVING \
	MOVQ row+0(FP), DI; \
	MOVQ data+8(FP), SI; \
	ADDQ base+16(FP), SI; \
	MOVQ offsets+24(FP), R8; \
	MOVQ kinds+32(FP), R9; \
	MOVQ active+40(FP), R10; \
	MOVQ first+48(FP), CX; \
	MOVQ end+56(FP), R11; \
	MOVQ CX, AX; \
	SHLQ $6, AX; \
	ADDQ AX, DI; \
	ADDQ AX, R8; \
	MOVQ size+64(FP), AX

// The registers of matchChunks and spreadChunks:
//
//	SI  the chunk's indices     R10  the active lanes        Z1  flip
//	DI  its distances           R11  the end of the chunks   Z2  scale
//	CX  its number                                           Z3  the origin
#define BEGIN_ADDRESSES \
	MOVQ index+0(FP), SI; \
	MOVQ distances+8(FP), DI; \
	MOVQ active+16(FP), R10; \
	MOVQ first+24(FP), CX; \
	MOVQ end+32(FP), R11; \
	VPBROADCASTQ flip+40(FP), Z1; \
	VPBROADCASTQ scale+48(FP), Z2; \
	VPBROADCASTQ origin+56(FP), Z3; \
	MOVQ CX, AX; \
	SHLQ $6, AX; \
	ADDQ AX, SI; \
	ADDQ AX, DI

// NEXT_ACTIVE goes to loop with the next chunk that has an active lane, and moves two pointers along.
// The last chunk has one, and a spare word follows the set of lanes.
#define NEXT_ACTIVE(A, B, loop, skip, done) \
	ADDQ   $64, A; \
	ADDQ   $64, B; \
	INCQ   CX; \
	CMPQ   CX, R11; \
	JAE    done; \
skip: \
	CMPB   (R10)(CX*1), $0; \
	JNE    loop; \
	TZCNTQ (R10)(CX*1), AX; \
	SHRL   $3, AX; \
	ADDQ   AX, CX; \
	SHLL   $6, AX; \
	ADDQ   AX, A; \
	ADDQ   AX, B; \
	JMP    skip

#define LOAD_LANE(MOVE, at) MOVQ at(R8), DX; MOVE (SI)(DX*1), DX; MOVQ DX, at(DI)

// LOAD is the loop for one size of word. WIDEN loads eight adjacent words, and MOVE loads one.
#define LOAD(WIDEN, MOVE, loop, next, skip, apart, one, some) \
loop: \
	MOVBLZX (R10)(CX*1), AX; \
	KMOVB   (R10)(CX*1), K1; \
	MOVQ    (R8), DX; \
	CMPB    (R9)(CX*1), $ADJACENT; \
	JNE     apart; \
	WIDEN   (SI)(DX*1), K1, Z0; \
	PREFETCHT1 (R12)(DX*1); \
	VMOVDQU64 Z0, K1, (DI); \
next: \
	NEXT_ACTIVE(DI, R8, loop, skip, done); \
apart: \
	JA      one; \
	CMPL    AX, $0xFF; \
	JNE     some; \
	LOAD_LANE(MOVE, 0); LOAD_LANE(MOVE, 8); LOAD_LANE(MOVE, 16); LOAD_LANE(MOVE, 24); \
	LOAD_LANE(MOVE, 32); LOAD_LANE(MOVE, 40); LOAD_LANE(MOVE, 48); LOAD_LANE(MOVE, 56); \
	JMP     next; \
one: \
	MOVE    (SI)(DX*1), DX; \
	VPBROADCASTQ DX, Z0; \
	VMOVDQU64 Z0, K1, (DI); \
	JMP     next; \
some: \
	TESTL   AX, AX; \
	JZ      next; \
	TZCNTL  AX, BX; \
	MOVQ    (R8)(BX*8), DX; \
	MOVE    (SI)(DX*1), DX; \
	MOVQ    DX, (DI)(BX*8); \
	BLSRL   AX, AX; \
	JMP     some

// func loadChunks(row *uint64, data *byte, base int64, offsets *int64, kinds *chunkKind, active *uint64, first, end int, size, ahead int64)
TEXT ·loadChunks(SB), NOSPLIT, $0-80
	BEGIN_MOVING
	MOVQ ahead+72(FP), R12
	ADDQ SI, R12
	CMPQ AX, $4
	JE   loop4
	JA   loop8
	CMPQ AX, $2
	JE   loop2
	LOAD(VPMOVZXBQ.Z, MOVBQZX, loop1, next1, skip1, apart1, one1, some1)
	LOAD(VPMOVZXWQ.Z, MOVWQZX, loop2, next2, skip2, apart2, one2, some2)
	LOAD(VPMOVZXDQ.Z, MOVL, loop4, next4, skip4, apart4, one4, some4)
	LOAD(VMOVDQU64.Z, MOVQ, loop8, next8, skip8, apart8, one8, some8)

done:
	VZEROUPPER
	RET

#define STORE_LANE(MOVE, at) MOVQ at(R8), DX; MOVQ at(DI), BX; MOVE BX, (SI)(DX*1)

// STORE is the loop for one size of word. NARROW stores eight adjacent words, and MOVE stores one.
#define STORE(NARROW, MOVE, loop, next, skip, apart, some) \
loop: \
	CMPB    (R9)(CX*1), $ADJACENT; \
	JNE     apart; \
	KMOVB   (R10)(CX*1), K1; \
	MOVQ    (R8), DX; \
	VMOVDQU64.Z (DI), K1, Z0; \
	NARROW  Z0, K1, (SI)(DX*1); \
	PREFETCHT1 (R12)(DX*1); \
next: \
	NEXT_ACTIVE(DI, R8, loop, skip, done); \
apart: \
	MOVBLZX (R10)(CX*1), AX; \
	CMPL    AX, $0xFF; \
	JNE     some; \
	STORE_LANE(MOVE, 0); STORE_LANE(MOVE, 8); STORE_LANE(MOVE, 16); STORE_LANE(MOVE, 24); \
	STORE_LANE(MOVE, 32); STORE_LANE(MOVE, 40); STORE_LANE(MOVE, 48); STORE_LANE(MOVE, 56); \
	JMP     next; \
some: \
	TESTL   AX, AX; \
	JZ      next; \
	TZCNTL  AX, BX; \
	MOVQ    (R8)(BX*8), DX; \
	MOVQ    (DI)(BX*8), BX; \
	MOVE    BX, (SI)(DX*1); \
	BLSRL   AX, AX; \
	JMP     some

// func storeChunks(row *uint64, data *byte, base int64, offsets *int64, kinds *chunkKind, active *uint64, first, end int, size, ahead int64)
TEXT ·storeChunks(SB), NOSPLIT, $0-80
	BEGIN_MOVING
	MOVQ ahead+72(FP), R12
	ADDQ SI, R12
	CMPQ AX, $4
	JE   loop4
	JA   loop8
	CMPQ AX, $2
	JE   loop2
	STORE(VPMOVQB, MOVB, loop1, next1, skip1, apart1, some1)
	STORE(VPMOVQW, MOVW, loop2, next2, skip2, apart2, some2)
	STORE(VPMOVQD, MOVL, loop4, next4, skip4, apart4, some4)
	STORE(VMOVDQU64, MOVQ, loop8, next8, skip8, apart8, some8)

done:
	VZEROUPPER
	RET

// DISTANCES sets K1 to the chunk's active lanes, and Z0 to their distances from the origin.
#define DISTANCES \
	KMOVB    (R10)(CX*1), K1; \
	VPXORQ.Z (SI), Z1, K1, Z0; \
	VPMULLQ  Z2, Z0, Z0; \
	VPSUBQ.Z Z3, Z0, K1, Z0

// func matchChunks(index *uint64, distances *int64, active *uint64, first, end int, flip, scale, origin uint64) bool
TEXT ·matchChunks(SB), NOSPLIT, $0-65
	BEGIN_ADDRESSES
	VPXORQ Z4, Z4, Z4

loop:
	DISTANCES
	VPTERNLOGQ $0xF6, (DI), Z0, K1, Z4 // Z4 |= Z0 ^ (DI)
	NEXT_ACTIVE(SI, DI, loop, skip, done)

done:
	VPTESTMQ Z4, Z4, K1
	KORTESTB K1, K1
	SETEQ    ret+64(FP)
	VZEROUPPER
	RET

// REDUCE combines the eight elements of a vector into the first.
#define REDUCE(OP, Z) \
	VALIGNQ $4, Z, Z, Z0; OP Z0, Z, Z; \
	VALIGNQ $2, Z, Z, Z0; OP Z0, Z, Z; \
	VALIGNQ $1, Z, Z, Z0; OP Z0, Z, Z

// func spreadChunks(index *uint64, distances *int64, active *uint64, first, end int, flip, scale, origin uint64) (low, high int64, union uint64)
TEXT ·spreadChunks(SB), NOSPLIT, $0-88
	BEGIN_ADDRESSES
	VPXORQ Z4, Z4, Z4
	VPXORQ Z5, Z5, Z5
	VPXORQ Z6, Z6, Z6

loop:
	DISTANCES
	VMOVDQU64 Z0, (DI)
	VPMINSQ   Z0, Z4, Z4
	VPMAXSQ   Z0, Z5, Z5
	VPORQ     Z0, Z6, Z6
	ADDQ      $64, SI
	ADDQ      $64, DI
	INCQ      CX
	CMPQ      CX, R11
	JB        loop

	REDUCE(VPMINSQ, Z4)
	REDUCE(VPMAXSQ, Z5)
	REDUCE(VPORQ, Z6)
	VMOVQ X4, low+64(FP)
	VMOVQ X5, high+72(FP)
	VMOVQ X6, union+80(FP)
	VZEROUPPER
	RET

DATA firstChunk<>+0(SB)/8, $0x0706050403020100
GLOBL firstChunk<>(SB), RODATA|NOPTR, $8

// func strideChunks(offsets, distances *int64, chunks int, reciprocal, distance uint64)
TEXT ·strideChunks(SB), NOSPLIT, $0-40
	MOVQ         offsets+0(FP), DI
	MOVQ         distances+8(FP), SI
	MOVQ         chunks+16(FP), CX
	VPBROADCASTQ reciprocal+24(FP), Z2
	VPBROADCASTQ distance+32(FP), Z3
	VPMOVZXBQ    firstChunk<>(SB), Z1
	VPMULUDQ     Z2, Z1, Z1           // each lane times the reciprocal
	VPSLLQ       $3, Z2, Z2           // what a chunk adds to that

loop:
	VPSRLQ    $const_reciprocalBits, Z1, Z0
	VPMULLQ   Z3, Z0, Z0
	VPADDQ    (SI), Z0, Z0
	VMOVDQU64 Z0, (DI)
	VPADDQ    Z2, Z1, Z1
	ADDQ      $64, SI
	ADDQ      $64, DI
	DECQ      CX
	JNZ       loop
	VZEROUPPER
	RET
