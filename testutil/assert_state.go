package testutil

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/calllog"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

const needsSim = "This assertion needs the simulated device, but the mock has another back end."

// RefCount asserts how many references the code under test holds to an object. A
// released object has none.
func (a Assertions) RefCount(h Handle, want int) bool {
	a.t.Helper()
	handle, got := untyped(h), 0
	var err error
	if program := friend.Of(a.spy).Program(); program != nil && !friend.Of(a.spy.Handles).Owns(handle) {
		got, err = program.RefCount(handle, h.Kind())
	} else if o := a.spy.Handles.Find(handle); o != nil {
		got = o.RefCount()
	} else {
		_, err = a.spy.Handles.Lookup(handle, h.Kind())
	}
	if err != nil && !errors.Is(err, handles.ErrReleased) {
		return a.fail("No reference count: %v.", err)
	}
	return got == want || a.fail("References to %v: want %d, got %d.%s", handle, want, got, a.show(a.owning(handle)))
}

// NoLeaks asserts that every object has been released by now or, after
// [Assertions.Since], that none has gained references.
func (a Assertions) NoLeaks() bool {
	a.t.Helper()
	var (
		leaks  []finding.Finding
		leaked []handles.Handle
	)
	if program := friend.Of(a.spy).Program(); program != nil {
		var err error
		leaks, err = program.Leaks()
		if err != nil {
			return a.fail("Cannot look for leaks: %v.", err)
		}
	}
	for _, o := range a.spy.Handles.Live() {
		if o.RefCount() > a.since.live[o] {
			leaks, leaked = append(leaks, misuse.Leak(o)), append(leaked, o.Handle())
		}
	}
	return len(leaks) == 0 || a.fail("%s%s", describe(leaks), a.show(a.owning(leaked...)))
}

// owning returns the calls that made, retained or released any of the objects.
func (a Assertions) owning(objects ...handles.Handle) []Call {
	return a.using(objects, func(role ur.Role) bool { return role != ur.RoleIn && role != ur.RoleOut })
}

func (a Assertions) mentioning(objects ...handles.Handle) []Call {
	return a.using(objects, func(ur.Role) bool { return true })
}

func (a Assertions) using(objects []handles.Handle, inRole func(ur.Role) bool) []Call {
	wanted := map[handles.Handle]bool{}
	for _, h := range objects {
		wanted[h] = h != 0
	}
	return a.calls(func(c *Call) bool {
		for field, h := range ur.Handles(c.Params) {
			if wanted[h] && inRole(field.Role) {
				return true
			}
		}
		return slices.ContainsFunc(slices.Collect(maps.Values(c.places)), func(at place) bool { return wanted[at.allocation] })
	})
}

// Finding asserts that there is a finding of that kind whose report contains each
// of texts, and claims all such, so that they do not fail the test. To look for a
// leak it closes the mock.
func (a Assertions) Finding(kind finding.Kind, texts ...string) bool {
	a.t.Helper()
	if kind == finding.Leak {
		_ = a.spy.Close() // The findings are read below.
	}
	isWanted := func(f finding.Finding) bool {
		return f.Kind == kind && !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(f.Error(), text) })
	}
	if all := a.spy.Findings(); !slices.ContainsFunc(all, isWanted) {
		return a.fail("Want a finding of kind %s that contains %q, among these %d.\n%s%s", kind, texts, len(all), describe(all), a.show(nil))
	}
	for _, other := range slices.DeleteFunc(a.spy.Claim(kind), isWanted) {
		a.spy.Report(other)
	}
	return true
}

// NoFindings asserts that there is no unclaimed finding so far.
func (a Assertions) NoFindings() bool {
	a.t.Helper()
	all := a.spy.Findings()
	return len(all) == 0 || a.fail("%s", describe(all))
}

// DependsOn asserts that the command of later is sure to start after that of
// earlier has ended: by wait lists, by the order of a queue, or because the host
// waited in between.
func (a Assertions) DependsOn(later, earlier ur.Event) bool {
	a.t.Helper()
	return a.dependency(later, earlier, true, "Nothing makes %v wait for %v.%s")
}

// NotDependsOn is the opposite of [Assertions.DependsOn].
func (a Assertions) NotDependsOn(later, earlier ur.Event) bool {
	a.t.Helper()
	return a.dependency(later, earlier, false, "%v waits for %v.%s")
}

func (a Assertions) dependency(later, earlier ur.Event, want bool, complaint string) bool {
	a.t.Helper()
	if a.spy.Sim == nil {
		return a.fail(needsSim)
	}
	got, err := a.spy.Inspect().DependsOn(later, earlier)
	if err != nil {
		return a.fail("Cannot compare %v with %v: %v.", later, earlier, err)
	}
	return got == want || a.fail(complaint, later, earlier, a.show(a.mentioning(untyped(later), untyped(earlier))))
}

// BufferEquals asserts that a buffer or an image holds exactly the bytes of want, a
// slice such as []float32. It runs no command, so wait for them first.
func (a Assertions) BufferEquals(buffer ur.Mem, want any) bool {
	a.t.Helper()
	if a.spy.Sim == nil {
		return a.fail(needsSim)
	}
	return a.contents(untyped(buffer), want, func(int) ([]byte, error) { return a.spy.Inspect().ReadMem(buffer) })
}

// MemoryEquals is [Assertions.BufferEquals] for the bytes that start at a USM pointer.
func (a Assertions) MemoryEquals(ptr ur.Ptr, want any) bool {
	a.t.Helper()
	if a.spy.Sim == nil {
		return a.fail(needsSim)
	}
	return a.contents(a.spy.Inspect().Allocation(ptr), want, func(size int) ([]byte, error) { return a.spy.Inspect().ReadUSM(ptr, size) })
}

func (a Assertions) contents(object handles.Handle, want any, read func(size int) ([]byte, error)) bool {
	a.t.Helper()
	elements := reflect.ValueOf(want)
	if elements.Kind() != reflect.Slice || elements.Len() == 0 || !isPlain(elements.Type().Elem()) {
		return a.fail("Want must be a slice of numbers, or of arrays or structs of them, and not empty; it is %#v.", want)
	}
	size := elements.Len() * int(elements.Type().Elem().Size())
	got, err := read(size)
	switch {
	case err != nil:
		return a.fail("Cannot read the memory: %v.", err)
	case len(got) != size:
		return a.fail("Size of %v: want %d bytes, got %d.", object, size, len(got))
	}
	differences := differingElements(elements, got)
	return len(differences) == 0 || a.fail("In %v, %d of %d elements differ, with %d commands yet to run:%s%s",
		object, len(differences), elements.Len(), len(a.spy.Sim.Snapshot().Pending),
		calllog.Listing(differences, func(i int) string {
			element := reflect.SliceAt(elements.Type().Elem(), reflect.ValueOf(got).UnsafePointer(), elements.Len()).Index(i)
			return fmt.Sprintf("[%d]: want %v, got %v", i, elements.Index(i), element)
		}),
		a.show(a.mentioning(object)))
}

// differingElements compares bytes, so that a NaN equals itself.
func differingElements(want reflect.Value, got []byte) (indices []int) {
	wantBytes := reflect.SliceAt(reflect.TypeFor[byte](), want.UnsafePointer(), len(got)).Bytes()
	size := len(got) / want.Len()
	for i := range want.Len() {
		if !bytes.Equal(wantBytes[i*size:][:size], got[i*size:][:size]) {
			indices = append(indices, i)
		}
	}
	return indices
}

// isPlain reports whether t is made of numbers alone.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return !isPlain(f.Type) })
	default:
		return t.Kind() <= reflect.Complex128
	}
}
