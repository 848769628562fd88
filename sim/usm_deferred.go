package sim

import "github.com/urmock/urmock/ur"

// USMFreeDeferredExt implements [ur.ExtensionAPI]. The host sees no command end.
func (m *Machine) USMFreeDeferredExt(h ur.Context, ptr ur.Ptr) error {
	return m.freeUSM(ur.FunctionUSMFreeDeferredExt, h, ptr, func(a *allocation) {
		if !a.Hold() {
			return
		}
		m.afterUsers(a, func() {
			// The addresses may be given out again, and their next users race with none of these.
			m.core().history.Release(a.block.Addresses())
			a.Unhold()
		})
	})
}

// afterUsers calls do once the commands that may use an allocation have ended.
func (m *Machine) afterUsers(a *allocation, do func()) {
	core := m.core()
	named, kernelsDone := core.runUsers(a.block, a.context)
	done := newLatch(len(named)+len(kernelsDone), nil)
	for _, c := range named {
		core.graph.Then(c, done.countDown)
	}
	for _, kernels := range kernelsDone {
		kernels.then(done.countDown)
	}
	done.then(do)
}
