package sim

import (
	"encoding/binary"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// A driver makes resident only the memory that it knows a kernel to need. So in OpenCL and Level
// Zero, a kernel that follows a pointer which it finds in memory, or in a struct, must declare that.

// indirectAccess says which USM a kernel may reach other than through its pointer arguments. The
// zero value allows all.
type indirectAccess struct {
	// denied has a bit for each [ur.USMType].
	denied uint8
	// listed are allowed in any case. The list is replaced, never changed.
	listed []*allocation
}

func (access *indirectAccess) set(kind ur.USMType, allowed bool) {
	bits := uint8(1) << kind
	if kind == ur.USMTypeUnknown {
		bits = 1<<ur.USMTypeHost | 1<<ur.USMTypeDevice | 1<<ur.USMTypeShared
	}
	access.denied &^= bits
	if !allowed {
		access.denied |= bits
	}
}

// list replaces the listed allocations. OpenCL has a list for coarse-grained memory and one for
// the rest, so a list that has only one of the two leaves the other as it is.
func (access *indirectAccess) list(listed []*allocation) {
	replaces := map[bool]bool{}
	for _, a := range listed {
		replaces[a.coarse.Load() != nil] = true
	}
	for _, a := range access.listed {
		if !replaces[a.coarse.Load() != nil] {
			listed = append(listed, a)
		}
	}
	access.listed = listed
}

// changeIndirectAccess changes what a kernel's later launches may reach.
func (m *Machine) changeIndirectAccess(fn ur.Function, h ur.Kernel, change func(*indirectAccess)) error {
	k, err := m.kernel(fn, h)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unshare()
	change(&k.args.indirect)
	return nil
}

// KernelSetIndirectAccessExt implements [ur.ExtensionAPI].
func (m *Machine) KernelSetIndirectAccessExt(h ur.Kernel, kind ur.USMType, allowed bool) error {
	return m.changeIndirectAccess(ur.FunctionKernelSetIndirectAccessExt, h, func(access *indirectAccess) { access.set(kind, allowed) })
}

// KernelSetExecInfo implements [ur.API]. It only ever allows more, as a kernel that UR made may
// reach all memory from the start.
func (m *Machine) KernelSetExecInfo(h ur.Kernel, name ur.KernelExecInfo, _ *ur.KernelExecInfoProperties, value []byte) error {
	var listed []*allocation
	for rest := value; name == ur.KernelExecInfoUSMPtrs && len(rest) >= 8; rest = rest[8:] {
		if a := m.allocationAt(ur.PtrAt(binary.NativeEndian.Uint64(rest))); a != nil {
			listed = append(listed, a)
		}
	}
	return m.changeIndirectAccess(ur.FunctionKernelSetExecInfo, h, func(access *indirectAccess) {
		access.list(listed)
		if name == ur.KernelExecInfoUSMIndirectAccess && len(value) > 0 && value[0] != 0 {
			access.set(ur.USMTypeUnknown, true)
		}
	})
}

// USMSetResidentExt implements [ur.ExtensionAPI].
func (m *Machine) USMSetResidentExt(ptr ur.Ptr, resident bool) error {
	a := m.allocationAt(ptr)
	if a == nil {
		return ur.ErrInvalidMemObject.Because("%v leads to no live USM allocation", ptr)
	}
	if !resident {
		m.core().graph.Flush() // The launches so far were enqueued while it was resident.
	}
	a.resident.Store(resident)
	return nil
}

// checkDeclared reports a kernel that has used an allocation of which its driver knows nothing.
func (l *kernelLaunch) checkDeclared(c *command, block *memory.Block) {
	a, isUSM := block.Owner().(*allocation)
	if !isUSM || l.indirect.denied&(1<<a.kind) == 0 || a.resident.Load() || slices.Contains(l.indirect.listed, a) {
		return
	}
	for i := range l.list {
		if l.blockOf(c, i) == block {
			return
		}
	}
	c.report(finding.InvalidAccess, a.Notes(), "uses %s, which is none of its pointer arguments, and no indirect access to that was declared", ownerNamed(a))
}
