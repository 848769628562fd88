// Package family finds the goroutines that descend from one, and tells what they
// are doing. The runtime shows that only in its stack dump.
package family

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/urmock/urmock/finding"
)

// ID names a goroutine.
type ID uint64

// Self returns the ID of its caller.
func Self() ID {
	var header [40]byte
	return parse(string(header[:runtime.Stack(header[:], false)])).ID
}

// Births returns how many goroutines the process has started. It is far cheaper
// than [Family.Members].
func Births() uint64 {
	sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Goroutine is a goroutine at one moment.
type Goroutine struct {
	ID ID
	// State is the runtime's word for what it is doing, such as "chan receive".
	State  string
	parent ID
	stack  string
}

// Blocked reports whether g waits for a lock, a channel or the like.
func (g Goroutine) Blocked() bool {
	states := []string{"chan ", "select", "sync.", "synctest.", "coroutine", "IO wait"}
	return slices.ContainsFunc(states, func(prefix string) bool { return strings.HasPrefix(g.State, prefix) })
}

// Sleeping reports whether g is in time.Sleep.
func (g Goroutine) Sleeping() bool { return strings.HasPrefix(g.State, "sleep") }

// Frames returns the stack of g, innermost first, with each function's full name.
func (g Goroutine) Frames() (frames []finding.Frame) {
	var function string
	// The copy lets go of the whole dump.
	for line := range strings.SplitSeq(strings.Clone(g.stack), "\n") {
		place, isPlace := strings.CutPrefix(line, "\t")
		if !isPlace {
			function, _ = cutLast(line, "(")
			continue
		}
		place, _ = cutLast(place, " +0x")
		file, digits := cutLast(place, ":")
		number, _ := strconv.Atoi(digits)
		frames = append(frames, finding.Frame{Function: function, File: file, Line: number})
	}
	return frames
}

func cutLast(s, separator string) (before, after string) {
	if i := strings.LastIndex(s, separator); i >= 0 {
		return s[:i], s[i+len(separator):]
	}
	return s, ""
}

// parse reads one goroutine of a dump. What is missing stays zero.
func parse(text string) (g Goroutine) {
	header, rest, _ := strings.Cut(text, "\n")
	g.ID = leadingID(strings.TrimPrefix(header, "goroutine "))
	_, state, _ := strings.Cut(header, "[")
	state, _, _ = strings.Cut(state, " labels:{")
	g.State = state[:strings.IndexAny(state+"]", ",]")]
	g.stack, rest, _ = strings.Cut(rest, "\ncreated by ")
	_, parent, _ := strings.Cut(rest, " in goroutine ")
	g.parent = leadingID(parent)
	return g
}

func leadingID(s string) ID {
	id, _ := strconv.ParseUint(s[:len(s)-len(strings.TrimLeft(s, "0123456789"))], 10, 64)
	return ID(id)
}

// Family is some goroutines and their descendants. One whose parent ended unseen
// is missed until it joins. The zero Family is empty, and it is safe for
// concurrent use.
type Family struct {
	mu    sync.Mutex
	ranks map[ID]int
	// dumpSize is that of the last dump.
	dumpSize int
}

// Found makes its caller the first member, and returns its ID. The caller and its
// descendants get a profiler label with that key and value.
func (f *Family) Found(key, value string) ID {
	founder := Self()
	f.Join(founder)
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(key, value, labelKey, fmt.Sprint(founder))))
	return founder
}

const labelKey = "urmock.family"

// Descendants counts the living goroutines that descend from founder, its caller,
// even by way of one that ended unseen: a profile shows the labels that they inherit.
func Descendants(founder ID) (count int) {
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // A Builder cannot fail.
	_, stacks, _ := strings.Cut(profile.String(), "\n")
	for alike := range strings.SplitSeq(stacks, "\n\n") {
		if strings.Contains(alike, fmt.Sprintf(`%q:"%d"`, labelKey, founder)) {
			count += int(leadingID(alike))
		}
	}
	return count - 1
}

// Join adds a goroutine, if it is new, and returns its rank. Members are ranked
// from 0 in the order in which they became known.
func (f *Family) Join(id ID) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.join(id)
}

func (f *Family) join(id ID) int {
	if f.ranks == nil {
		f.ranks = map[ID]int{}
	}
	if !f.has(id) {
		f.ranks[id] = len(f.ranks)
	}
	return f.ranks[id]
}

func (f *Family) has(id ID) bool {
	_, has := f.ranks[id]
	return has
}

// Members returns the members that are alive, other than its caller, in order of
// rank. It stops the world.
func (f *Family) Members() []Goroutine {
	f.mu.Lock()
	defer f.mu.Unlock()
	others := f.everyGoroutine()[1:]
	slices.SortFunc(others, func(a, b Goroutine) int { return cmp.Compare(a.ID, b.ID) })
	for known := -1; known != len(f.ranks); {
		known = len(f.ranks)
		for _, g := range others {
			if f.has(g.parent) {
				f.join(g.ID)
			}
		}
	}
	members := slices.DeleteFunc(others, func(g Goroutine) bool { return !f.has(g.ID) })
	slices.SortFunc(members, func(a, b Goroutine) int { return f.ranks[a.ID] - f.ranks[b.ID] })
	return members
}

// everyGoroutine lists its caller first.
func (f *Family) everyGoroutine() (all []Goroutine) {
	const headroom = 16 << 10
	dump := make([]byte, f.dumpSize+headroom)
	for f.dumpSize = runtime.Stack(dump, true); f.dumpSize == len(dump); f.dumpSize = runtime.Stack(dump, true) {
		dump = make([]byte, 4*len(dump))
	}
	for text := range strings.SplitSeq(string(dump[:f.dumpSize]), "\n\n") {
		all = append(all, parse(text))
	}
	return all
}
