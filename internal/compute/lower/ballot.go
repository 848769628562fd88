package lower

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// maxBallot is the largest sub-group whose ballots fit in one scalar.
const maxBallot = 64

// memberMask returns one of the built-in bit masks of a sub-group's work-items.
func (l *lowerer) memberMask(builtIn spirv.BuiltIn) *ir.Value {
	me := l.Binary(alu.ShiftLeft, l.Const(64, 1), l.member())
	below := l.With(alu.Sub, me, 1)
	switch builtIn {
	case spirv.BuiltInSubgroupEqMask:
		return me
	case spirv.BuiltInSubgroupLtMask:
		return below
	case spirv.BuiltInSubgroupLeMask:
		return l.Binary(alu.Or, below, me)
	case spirv.BuiltInSubgroupGeMask:
		return l.Binary(alu.Xor, l.members(), below)
	case spirv.BuiltInSubgroupGtMask:
		return l.Binary(alu.Xor, l.members(), l.Binary(alu.Or, below, me))
	}
	l.unsupported("the built-in %s is not supported", builtIn)
	return nil
}

// members returns the bit mask of all work-items in the sub-group.
func (l *lowerer) members() *ir.Value {
	if l.SubGroupSize > maxBallot {
		l.unsupported("ballots are not supported in sub-groups of more than %d", maxBallot)
	}
	return l.Binary(alu.ShiftRight, l.Const(64, ^uint64(0)), l.Binary(alu.Sub, l.Const(64, 64), l.subGroupSize()))
}

// ballotWord returns word i of the four that make up a ballot in SPIR-V.
func (l *lowerer) ballotWord(set *ir.Value, i int) *ir.Value {
	if i >= 2 {
		return l.Const(32, 0)
	}
	return l.Extract(l.Binary(alu.And, set, l.members()), uint8(32*i), 32)
}

// isBallot reports whether a collective is of the form that a ballot is translated to.
func isBallot(v *ir.Value) bool {
	g, _ := v.Detail.(*ir.CollectiveOp)
	return g.Pattern == ir.Reduce && g.Combine.Code == alu.Or && v.Bits == maxBallot
}

// lastVote returns a private byte that holds the work-item's vote in the last ballot.
func (l *lowerer) lastVote() *ir.Value {
	if l.voted == nil {
		l.voted = l.variable(&ir.Storage{Space: check.Private, Size: 1, Param: -1, Owner: memory.Label("a ballot")})
		l.atEntry(func() { l.storeRun(l.voted, []*ir.Value{l.Const(8, 0)}, 1) })
	}
	return l.voted
}

// meetByVote is [lowerer.meet] for the work-items that voted true in the last ballot, and
// separately for the others.
func (l *lowerer) meetByVote() {
	var vote *ir.Value
	l.bookkeeping(func() { vote = l.Emit(ir.Load, 8, &ir.Access{Size: 1}, l.lastVote()) })
	l.when(l.With(alu.Equal, vote, 0), l.meet)
	l.when(l.With(alu.NotEqual, vote, 0), l.meet)
}

func (l *lowerer) ballot(v *spirv.Value) (value, bool) {
	set := func() *ir.Value {
		words := l.parts(v.Args[1])
		return l.Binary(alu.And, l.Concat(words[0], words[1]), l.members())
	}
	var result *ir.Value
	switch v.Op {
	case spirv.OpGroupNonUniformBallot, spirv.OpSubgroupBallotKHR:
		vote := l.scalar(v.Args[len(v.Args)-1])
		if l.Rules.BallotSplitsBarrier {
			l.bookkeeping(func() { l.storeRun(l.lastVote(), []*ir.Value{l.Resize(vote, 8, false)}, 1) })
		}
		mine := l.Select(vote, l.memberMask(spirv.BuiltInSubgroupEqMask), l.Const(64, 0))
		all := l.reduce(ir.Active, alu.Or, mine)
		return l.build(v.Type, func(i int, _ uint8) *ir.Value { return l.ballotWord(all, i) }), true
	case spirv.OpGroupNonUniformInverseBallot:
		result = l.Binary(alu.ShiftRight, set(), l.member())
	case spirv.OpGroupNonUniformBallotBitExtract:
		result = l.Binary(alu.ShiftRight, set(), l.scalar(v.Args[2]))
	case spirv.OpGroupNonUniformBallotBitCount:
		counted := l.members()
		switch spirv.GroupOperation(v.Literals[0]) {
		case spirv.GroupOperationInclusiveScan:
			counted = l.memberMask(spirv.BuiltInSubgroupLeMask)
		case spirv.GroupOperationExclusiveScan:
			counted = l.memberMask(spirv.BuiltInSubgroupLtMask)
		}
		result = l.function(spirv.StdPopcount, 64, l.Binary(alu.And, set(), counted))
	case spirv.OpGroupNonUniformBallotFindLSB:
		result = l.function(spirv.StdCtz, 64, set())
	case spirv.OpGroupNonUniformBallotFindMSB:
		result = l.Binary(alu.Sub, l.Const(64, 63), l.function(spirv.StdClz, 64, set()))
	default:
		return value{}, false
	}
	return one(l.Resize(result, uint8(v.Type.Bits), false)), true
}
