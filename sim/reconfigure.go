package sim

// A native process has one machine for all its tests. These methods take it from one to the next.

// Settle runs the commands that can run and looks for stray writes, so that their findings
// appear now. Unlike [Machine.Close], it leaves the machine in use.
func (f friends) Settle(audit bool) {
	c := f.machine.started.Load()
	if c == nil {
		return
	}
	c.graph.Flush()
	if audit {
		c.space.Audit()
	}
}

// SetSchedule changes when commands run from now on.
func (f friends) SetSchedule(schedule Schedule) (restore func()) {
	m := f.machine
	set := func(s Schedule) {
		m.rescheduled.Store(&s)
		m.core().graph.SetSchedule(s.forGraph())
	}
	old := m.schedule()
	set(schedule)
	return func() { set(old) }
}

func (m *Machine) schedule() Schedule {
	if s := m.rescheduled.Load(); s != nil {
		return *s
	}
	return m.config.Schedule
}
