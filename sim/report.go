package sim

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/report/frames"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// label names a call that is no entry point.
type label string

func (l label) String() string { return string(l) }

// reportCall reports a misuse by the call in progress.
func (m *Machine) reportCall(kind finding.Kind, what fmt.Stringer, notes []finding.Note, format string, args ...any) {
	m.config.Report(callFinding(kind, what, notes, format, args...))
}

func callFinding(kind finding.Kind, what fmt.Stringer, notes []finding.Note, format string, args ...any) finding.Finding {
	message := misuse.Phrasef("%v: %v", what, misuse.Phrasef(format, args...))
	return message.Finding(kind, append(misuse.At(nil, "it was called", handles.Stack()), notes...))
}

// history says where an object was made and, if it was, released.
func history(o *handles.Object) []finding.Note {
	made, released := o.Sites()
	return misuse.History(o.Handle(), made, released)
}

// call is a call that may block.
type call struct {
	what fmt.Stringer
	site handles.Site
}

// Blocking notes where the call was made.
func (c call) Blocking() graph.Waiter { return call{c.what, handles.Stack()} }

func (m *Machine) reportDeadlock(stall graph.Stall) {
	waiting := stall.Waiter.(call)
	if waiting.what == nil {
		return // It was Close, called by a kernel.
	}
	notes := misuse.At(nil, "it was called", waiting.site)
	if stall.Running {
		m.config.Report(misuse.Phrasef("%v: it waits for the device from inside a %s", waiting.what, m.core().runningCode()).Finding(finding.Deadlock, notes))
		return
	}
	awaited, cause := commandOf(stall.Awaited), commandOf(stall.Cause)
	message := misuse.Phrasef("%v: it waits for %v", waiting.what, awaited)
	notes = append(notes, awaited.notes()...)
	if cause != awaited {
		message = misuse.Phrasef("%v, which needs %v", message, cause)
		notes = append(notes, cause.notes()...)
	}
	if cause.queue == nil {
		message.Text += ", which was never completed"
	} else {
		message.Text += ", which was held and never let go"
	}
	m.config.Report(message.Finding(finding.Deadlock, notes))
}

// runningCode says which kind of the program's code the device is running.
func (c *core) runningCode() string {
	if c.inHostTask.Load() {
		return "host task"
	}
	return "kernel"
}

// adapterReleased is called when an adapter's last reference has gone. It reports its objects
// that are still alive, and marks them so that later calls on them are reported too.
func (m *Machine) adapterReleased(a *adapter) {
	site, orphans := handles.Stack(), map[*handles.Object]handles.Site{}
	if earlier := m.orphans.Load(); earlier != nil {
		orphans = maps.Clone(*earlier)
	}
	var fresh []*handles.Object
	for _, o := range m.table.Live() {
		if _, ours := o.Value().(value); ours && m.hardware.wasLastFor(a, o) {
			orphans[o] = site
			if m.markLeaked(o) {
				fresh = append(fresh, o)
			}
		}
	}
	if len(orphans) > 0 {
		m.orphans.Store(&orphans)
	}
	for _, leak := range misuse.Leaks(fresh) {
		leak.Notes = misuse.At(leak.Notes, "that is, not before the last urAdapterRelease", site)
		m.config.Report(leak)
	}
}

// markLeaked reports whether o is marked for the first time.
func (m *Machine) markLeaked(o *handles.Object) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.leaked == nil {
		m.leaked = map[*handles.Object]bool{}
	}
	known := m.leaked[o]
	m.leaked[o] = true
	return !known
}

// HasReportedLeak reports whether o was alive when its adapter's last reference went,
// and so is part of a leak finding already.
func (f friends) HasReportedLeak(o *handles.Object) bool {
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	return f.machine.leaked[o]
}

// checkAdapter reports a call on an object that has outlived its adapter. The call goes ahead,
// so that one mistake does not cause others.
func (m *Machine) checkAdapter(fn ur.Function, o *handles.Object) {
	if orphans := m.orphans.Load(); orphans != nil {
		m.checkOrphan(fn, o, *orphans)
	}
}

func (m *Machine) checkOrphan(fn ur.Function, o *handles.Object, orphans map[*handles.Object]handles.Site) {
	if site, ok := orphans[o]; ok {
		m.reportCall(finding.UseAfterFree, fn, misuse.At(history(o), "the adapter was released", site), "%v has outlived its adapter", o)
	}
}

// inKernel reports whether its caller was called by a Go kernel or a subscriber.
func inKernel() bool {
	pcs := make([]uintptr, 1024)
	run := reflect.ValueOf((*command).Run).Pointer()
	callers := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = callers.Next()
		// A work-item that meets a barrier has a stack of its own, which package kernel starts.
		if frame.Entry == run || frames.IsIn(frame.File, "kernel") {
			return true
		}
	}
	return false
}
