package lower

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

var modifications = map[spirv.Op]alu.Code{
	spirv.OpAtomicIAdd: alu.Add, spirv.OpAtomicISub: alu.Sub, spirv.OpAtomicFAddEXT: alu.FAdd,
	spirv.OpAtomicSMin: alu.SMin, spirv.OpAtomicUMin: alu.UMin, spirv.OpAtomicSMax: alu.SMax, spirv.OpAtomicUMax: alu.UMax,
	spirv.OpAtomicAnd: alu.And, spirv.OpAtomicOr: alu.Or, spirv.OpAtomicXor: alu.Xor,
}

// semantics returns an atomic's memory semantics, with its scope, [ir.SystemWide] and
// [ir.FailsRelaxed] added.
func (l *lowerer) semantics(v *spirv.Value) *ir.Value {
	semantics := l.Resize(l.scalar(v.Args[2]), 32, false)
	if v.Op == spirv.OpAtomicCompareExchange || v.Op == spirv.OpAtomicCompareExchangeWeak {
		const acquiring = spirv.MemorySemanticsAcquire | spirv.MemorySemanticsAcquireRelease | spirv.MemorySemanticsSequentiallyConsistent
		relaxed := l.With(alu.Equal, l.With(alu.And, l.scalar(v.Args[3]), uint64(acquiring)), 0)
		semantics = l.Select(relaxed, l.With(alu.Or, semantics, ir.FailsRelaxed), semantics)
	}
	systemWide := l.With(alu.Equal, l.scalar(v.Args[1]), uint64(spirv.ScopeCrossDevice))
	semantics = l.Select(systemWide, l.With(alu.Or, semantics, ir.SystemWide), semantics)
	scope := l.scalar(v.Args[1])
	if l.Rules.GroupScopeIsDefault && v.Op != spirv.OpAtomicLoad && v.Op != spirv.OpAtomicStore {
		const ordered = spirv.MemorySemanticsAcquire | spirv.MemorySemanticsRelease | spirv.MemorySemanticsAcquireRelease | spirv.MemorySemanticsSequentiallyConsistent
		unstated := l.Binary(alu.And, l.With(alu.Equal, scope, uint64(spirv.ScopeWorkgroup)), l.With(alu.Equal, l.With(alu.And, semantics, uint64(ordered)), 0))
		scope = l.Select(unstated, l.Const(scope.Bits, uint64(spirv.ScopeDevice)), scope)
	}
	return l.withScope(semantics, scope)
}

// withScope adds a scope of SPIR-V to memory semantics, as a [check.MemoryScope].
func (l *lowerer) withScope(semantics, stated *ir.Value) *ir.Value {
	scope := l.Const(32, uint64(check.ScopeDevice))
	if !l.Rules.AtomicsOrder {
		for _, narrow := range narrowScopes {
			scope = l.Select(l.With(alu.Equal, stated, uint64(narrow.stated)), l.Const(32, uint64(narrow.scope)), scope)
		}
	}
	return l.Binary(alu.Or, l.Resize(semantics, 32, false), l.With(alu.ShiftLeft, scope, ir.ScopeShift))
}

var narrowScopes = [...]struct {
	stated spirv.Scope
	scope  check.MemoryScope
}{{spirv.ScopeWorkgroup, check.ScopeWorkGroup}, {spirv.ScopeSubgroup, check.ScopeSubGroup}, {spirv.ScopeInvocation, check.ScopeWorkItem}}

// atomic translates atomics and fences.
func (l *lowerer) atomic(v *spirv.Value) (value, bool) {
	bits := uint8(v.Type.Bits)
	emit := func(update ir.Update, combine alu.Op, operands ...*ir.Value) *ir.Value {
		if bits < 8 || bits&(bits-1) != 0 {
			l.unsupported("%s is not supported on %d bits", v.Op, bits)
		}
		combine.Bits = bits
		args := append([]*ir.Value{l.dereference(l.value(v.Args[0])), l.semantics(v)}, operands...)
		access := l.through(v.Args[0], ir.Access{Size: uint64(bits / 8), Align: uint64(bits / 8), Update: update, Combine: combine})
		return l.Emit(ir.Atomic, bits, &access, args...)
	}
	switch v.Op {
	case spirv.OpMemoryBarrier:
		l.fence(l.scalar(v.Args[0]), l.scalar(v.Args[1]))
	case spirv.OpAtomicLoad:
		return one(emit(ir.Observe, alu.Op{})), true
	case spirv.OpAtomicStore:
		bits = l.scalar(v.Args[3]).Bits
		emit(ir.Exchange, alu.Op{}, l.scalar(v.Args[3]))
	case spirv.OpAtomicExchange:
		return one(emit(ir.Exchange, alu.Op{}, l.scalar(v.Args[3]))), true
	case spirv.OpAtomicFlagClear:
		bits = 32
		emit(ir.Exchange, alu.Op{}, l.Const(bits, 0))
	case spirv.OpAtomicFlagTestAndSet:
		bits = 32
		return one(l.With(alu.NotEqual, emit(ir.Exchange, alu.Op{}, l.Const(bits, 1)), 0)), true
	case spirv.OpAtomicCompareExchange, spirv.OpAtomicCompareExchangeWeak:
		return one(emit(ir.CompareExchange, alu.Op{}, l.scalar(v.Args[4]), l.scalar(v.Args[5]))), true
	case spirv.OpAtomicIIncrement:
		return one(emit(ir.Modify, alu.Op{Code: alu.Add}, l.Const(bits, 1))), true
	case spirv.OpAtomicIDecrement:
		return one(emit(ir.Modify, alu.Op{Code: alu.Sub}, l.Const(bits, 1))), true
	case spirv.OpAtomicFMinEXT:
		return one(emit(ir.Modify, l.floatExtreme(spirv.StdFmin, bits), l.scalar(v.Args[3]))), true
	case spirv.OpAtomicFMaxEXT:
		return one(emit(ir.Modify, l.floatExtreme(spirv.StdFmax, bits), l.scalar(v.Args[3]))), true
	default:
		code, ok := modifications[v.Op]
		if !ok {
			return value{}, false
		}
		return one(emit(ir.Modify, alu.Op{Code: code}, l.scalar(v.Args[3]))), true
	}
	return value{}, true
}

// fence translates a fence, which under some rules is a barrier too.
func (l *lowerer) fence(scope, semantics *ir.Value) {
	scoped := l.withScope(semantics, scope)
	l.Emit(ir.Fence, 0, nil, scoped)
	if l.Rules.FenceIsBarrierUpTo == NoScope {
		return
	}
	const wanted = uint64(spirv.MemorySemanticsSequentiallyConsistent | spirv.MemorySemanticsSubgroupMemory)
	inScope := l.With(alu.Equal, scope, uint64(spirv.ScopeSubgroup))
	if l.Rules.FenceIsBarrierUpTo == AnyScope {
		inScope = l.With(alu.NotEqual, scope, uint64(spirv.ScopeInvocation))
	}
	meet := l.meet
	if l.Rules.BallotSplitsBarrier {
		meet = l.meetByVote
	}
	// In unoptimised code, the scope and the semantics are not constants yet.
	l.when(l.Binary(alu.And, inScope, l.With(alu.Equal, l.With(alu.And, semantics, wanted), wanted)), func() {
		meet()
		l.Emit(ir.Fence, 0, nil, scoped) // Each member now releases what the others did too.
	})
}

func (l *lowerer) floatExtreme(std spirv.Std, bits uint8) alu.Op {
	f := clstd.Componentwise(std, int(bits))
	if f == nil {
		l.unsupported("there is no float of %d bits", bits)
	}
	return alu.Op{Code: alu.Call, Bits: bits, Func: f}
}
