package abi

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

func revision(t *testing.T, name string) *Revision {
	t.Helper()
	named, err := Known(name)
	require.NoError(t, err)
	return named[0]
}

// started is a loader of some revision that has asked an adapter for its tables.
type started struct {
	Loader
	*loop
	revision *Revision
	// stubs has what the adapter has put into each slot.
	stubs map[int]int
}

// start asks for the tables as upstream's loader does: the adapter's own, and then the rest by name.
func start(r *Revision, module Module) (*started, error) {
	const address = 0x7000_0000
	s := &started{loop: newLoop(nil), revision: r, stubs: map[int]int{}}
	rank := strings.NewReplacer("Adapter", "", "Global", "", "Device", "~")
	tables := slices.SortedFunc(slices.Values(r.Tables), func(a, b *Table) int { return strings.Compare(rank.Replace(a.Name), rank.Replace(b.Name)) })
	if err := s.Meet(module); err != nil {
		return s, err
	}
	for _, table := range tables {
		place, _ := r.Place(table.Name)
		stubs, err := s.Fill(table.Name, r.Version, address+uintptr(place)*slotSize)
		if err != nil {
			return s, err
		}
		for slot, stub := range stubs {
			s.stubs[place+slot] = stub
		}
	}
	return s, nil
}

// call returns the form that the adapter takes a call to one of the revision's for.
func (s *started) call(form Form, arguments ...word) (Form, error) {
	var words [Words]word
	copy(words[:], arguments)
	for place, f := range s.revision.Forms() {
		if f == form {
			return s.Form(&s.Server, s.stubs[place], &words)
		}
	}
	panic("the revision lacks " + form.String())
}

func exportsOf(r *Revision) func(string) bool {
	names := map[string]bool{}
	for _, form := range r.Forms() {
		names[form.String()] = true
	}
	return func(name string) bool { return names[name] }
}

// fileOf returns the texts of a shared loader that the adapter may look for.
func fileOf(r *Revision) func() []byte {
	var file []byte
	for _, c := range clues {
		file = append(file, c.control...)
		if slices.Contains(c.with, r.Name) {
			file = append(file, c.text...)
		}
	}
	return func() []byte { return file }
}

func TestEveryRevisionIsRecognised(t *testing.T) {
	t.Parallel()
	// No text tells of these differences, so it is left to the arguments of each call.
	byArguments := []Form{formEnqueueCommandBufferExp, formEnqueueTimestampRecordingExp, formEventCreateExp, formEventCreateWithDeviceInDesc}
	for _, r := range revisions {
		for build, module := range map[string]Module{
			"shared": {Exports: exportsOf(r), File: fileOf(r)},
			"static": {File: fileOf(r)},
			"named":  {Revision: r.Name},
		} {
			s, err := start(r, module)
			require.NoError(t, err, "%s %s", build, r.Name)
			for _, form := range r.Forms() {
				if build == "named" || !slices.Contains(byArguments, form) {
					got, err := s.call(form)
					require.NoError(t, err, "%s %s", build, r.Name)
					require.Equal(t, form, got, "%v in %s %s", form, build, r.Name)
				}
			}
			assert.Contains(t, s.Revisions(), r)
			assert.EqualValues(t, 0x7000_0000, s.Tables())
		}
	}
}

func TestAnUnknownLayoutIsRefused(t *testing.T) {
	t.Parallel()
	newest := revisions[len(revisions)-1]
	changed := func(change func(r *Revision)) *Revision {
		r := *newest
		r.Tables = slices.Clone(r.Tables)
		change(&r)
		return &r
	}
	refusal := func(r *Revision, module Module) error {
		s, _ := start(r, module)
		_, err := s.call(formAdapterGet)
		return err
	}
	// The size of the last table does not show.
	for i, table := range newest.Tables[:len(newest.Tables)-1] {
		grown := changed(func(r *Revision) { r.Tables[i] = &Table{table.Name, append(slices.Clone(table.Slots), 0)} })
		assert.ErrorContains(t, refusal(grown, Module{}), "no known revision has its table", table.Name)
	}
	assert.ErrorContains(t, refusal(changed(func(r *Revision) { r.Version++ }), Module{}), "it asks for version 0.13")
	assert.ErrorContains(t, refusal(changed(func(r *Revision) { r.Tables = r.Tables[:len(r.Tables)-1] }), Module{}), "it did not ask for all tables")
	assert.ErrorContains(t, refusal(newest, Module{Revision: "2025.3.2"}), "no known revision has its table")
	assert.ErrorContains(t, refusal(newest, Module{Revision: "2025.3"}), "2025.3.2")

	exports := exportsOf(newest)
	assert.ErrorContains(t, refusal(newest, Module{Exports: func(name string) bool { return exports(name) && name != "urQueueFlush" }}), "it lacks urQueueFlush")
	assert.ErrorContains(t, refusal(newest, Module{Exports: func(name string) bool { return exports(name) || name == "urKernelSetArgLocal" }}), "it has urKernelSetArgLocal")
}

// These loaders are static and stripped, so nothing but a call says which of two revisions each is.
func TestArgumentsTellRevisionsApart(t *testing.T) {
	t.Parallel()
	table, x := handles.NewTable(), &cabi.Codec{}
	zeros, ones := word(cabi.Lend(x, make([]word, 16))), word(cabi.Lend(x, []word{1, 1, 1}))
	for _, c := range []struct {
		revision string
		form     Form
		// Each kind among the arguments stands for a handle.
		arguments []any
	}{
		{"a84e9e34b", formEnqueueCommandBufferExp, []any{handles.Queue, handles.CommandBuffer, 0, 0, zeros}},
		{"4d52b5500", formEnqueueCommandBufferExp, []any{handles.Queue, handles.CommandBuffer, 0, 0, 0}},
		{"a84e9e34b", formEnqueueTimestampRecordingExp, []any{handles.Queue, 1, 0, 0, zeros}},
		{"4d52b5500", formEnqueueTimestampRecordingExp, []any{handles.Queue, 0, 0, 0, zeros}},
		{"cccca10d6", formEventCreateWithDeviceInDesc, []any{handles.Context, nil, zeros}},
		{"e1394a790", formEventCreateExp, []any{handles.Context, handles.Device, zeros, zeros}},
		{"c4774b682", formLaunchWithChain, []any{handles.Queue, handles.Kernel, 1, 0, ones, 0, 0, 0, 0, zeros}},
		{"0c882a015", formDeviceGetInfo, []any{handles.Device, int(ur.DeviceInfoMaxWorkGroups), 8, zeros, 0}},
		{"2025.3.2", formEnqueueUSMFreeExp, []any{handles.Queue, 0, ones, 0, 0, 0}},
	} {
		s, err := start(revision(t, c.revision), Module{})
		require.NoError(t, err)
		cell := func(kind handles.Kind) word {
			o := &handles.Object{}
			table.Add(o, kind, nil, nil, handles.Site{})
			return s.Handles.Address(o.Handle())
		}
		var words []word
		for _, argument := range c.arguments {
			switch argument := argument.(type) {
			case handles.Kind:
				words = append(words, cell(argument))
			case int:
				words = append(words, word(argument))
			case word:
				words = append(words, argument)
			default:
				words = append(words, word(cabi.Lend(x, []cEventDescWithDevice{{hDevice: cell(handles.Device)}})))
			}
		}
		got, err := s.call(c.form, words...)
		require.NoError(t, err, "%v in %s", c.form, c.revision)
		assert.Equal(t, c.form, got, "%v in %s", c.form, c.revision)
		got, _ = s.call(c.form)
		assert.Equal(t, c.form, got, "the answer stands for a call that tells nothing")
	}
	runtime.KeepAlive(x)
}

func TestACallThatStaysInDoubtIsRefused(t *testing.T) {
	t.Parallel()
	s, err := start(revision(t, "9e386da66"), Module{})
	require.NoError(t, err)
	o, x := &handles.Object{}, &cabi.Codec{}
	handles.NewTable().Add(o, handles.Device, nil, nil, handles.Site{})
	device, answer := s.Handles.Address(o.Handle()), word(cabi.Lend(x, make([]word, 1)))

	_, err = s.call(formDeviceGetInfoWithEarlyXeQueries, device, word(ur.DeviceInfoVendorID), 4, answer, 0)
	require.NoError(t, err, "this query is the same in both")
	_, err = s.call(formDeviceGetInfoWithEarlyXeQueries, device, word(ur.DeviceInfoXeStackCount), 4, answer, 0)
	require.ErrorContains(t, err, "differ in urDeviceGetInfo. Set URMOCK_UR_REVISION to its own: ")
	require.ErrorContains(t, err, "9e386da66 (since 2026-04-25)")
	_, err = s.call(formAdapterGet)
	assert.Error(t, err, "a refusal is for good")
	runtime.KeepAlive(x)
}

func TestUnpackReversesArguments(t *testing.T) {
	t.Parallel()
	const junk = 0xdead_beef_dead_be00
	for form := range Form(len(signatures)) {
		var want, dirty []word
		for _, size := range signatures[form].sizes {
			for range map[bool]int{true: rectWords, false: 1}[size == rect] {
				value, unset := word(len(want)+1), map[rune]word{'1': junk, '4': junk &^ (1<<32 - 1)}[size]
				want, dirty = append(want, value), append(dirty, value|unset)
			}
		}
		var words [Words]word
		copy(words[:], form.Arguments(dirty))
		form.Unpack(&words)
		assert.True(t, slices.Equal(want, words[:form.Words()]), "%v: %#x", form, words)
		if frame := frameAt(form, unsafe.Pointer(&words)); frame != nil {
			assert.EqualValues(t, 8*form.Words(), reflect.TypeOf(frame).Elem().Size(), form)
		}
		runtime.KeepAlive(dirty)
	}
}
