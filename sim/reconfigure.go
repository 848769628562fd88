package sim

import (
	"slices"

	"github.com/urmock/urmock/profile"
)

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

// HasLayoutOf reports whether a profile has as many platforms as the machine, with devices of
// the same types. [friends.SetProfile] then changes no handle.
func (f friends) HasLayoutOf(p *profile.Profile) bool {
	return slices.EqualFunc(f.machine.installed().platforms, p.Platforms(), func(have *platform, want *profile.Platform) bool {
		return slices.EqualFunc(have.devices, want.Devices(), func(d *device, described *profile.Device) bool {
			return d.composite == nil && !described.Traits().Composite && d.described.Type() == described.Type()
		})
	})
}

// SetProfile makes the machine the one that p describes. Its platforms keep their handles,
// since loaders list those only once. No call may be in progress, here or in restore.
func (f friends) SetProfile(p *profile.Profile) (restore func()) {
	m, hw := f.machine, f.machine.installed()
	var changes undoList
	keepsDevices, described := f.HasLayoutOf(p), p.Platforms()
	platforms := slices.Clone(hw.platforms[:min(len(hw.platforms), len(described))])
	for i, old := range hw.platforms {
		switch {
		case i >= len(described):
			assign(&changes, &old.devices, nil)
			continue
		case keepsDevices:
			for j, d := range old.devices {
				changes.redescribe(d, described[i].Devices()[j])
			}
		default:
			assign(&changes, &old.devices, m.installDevices(old, described[i]))
		}
		assign(&changes, &old.described, described[i])
	}
	for _, more := range described[len(platforms):] {
		platforms = append(platforms, m.installPlatform(more))
	}
	assign(&changes, &hw.platforms, platforms)
	m.installMissingAdapters()
	if i := slices.IndexFunc(platforms, func(p *platform) bool { return len(p.devices) > 0 }); i >= 0 {
		assign(&changes, &hw.first, platforms[i].devices[0])
	}
	return changes.undo
}

// undoList has what takes back each of some changes, oldest first.
type undoList []func()

func (l *undoList) undo() {
	for _, undo := range slices.Backward(*l) {
		undo()
	}
}

func assign[T any](l *undoList, to *T, value T) {
	old := *to
	*to, *l = value, append(*l, func() { *to = old })
}

func (l *undoList) redescribe(d *device, described *profile.Device) {
	forgetLimits := func() { d.enforced.Store(nil) }
	*l = append(*l, forgetLimits)
	assign(l, &d.described, described)
	forgetLimits()
}
