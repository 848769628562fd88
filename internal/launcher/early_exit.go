package launcher

import (
	"regexp"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/symbols"
	"github.com/urmock/urmock/internal/wire"
)

// sureLeaks returns those of a process's leftovers that it would not have released had it
// returned from main. By calling exit it has skipped the destructors of its callers' objects.
func (l *launch) sureLeaks(exit *wire.Exit) []finding.Finding {
	modules := slices.Compact(slices.Sorted(slices.Values(exit.Callers)))
	if !slices.ContainsFunc(modules, symbols.MayHaveDestructors) {
		return exit.Leaks
	}
	// Plain aligned_alloc is left out, as usm_allocator calls it.
	allocate := regexp.MustCompile(`^_ZN4sycl3_V1\d+(malloc|aligned_alloc_)`)
	allocations := map[string][]uint64{}
	var leaks []finding.Finding
	for _, leak := range exit.Leaks {
		made := stackOf(leak)
		if len(made) == 0 {
			continue
		}
		if _, known := allocations[made[0].Module]; !known {
			allocations[made[0].Module], _ = symbols.Calls(made[0].Module, allocate)
		}
		if slices.Contains(allocations[made[0].Module], made[0].Address) {
			leaks = append(leaks, leak)
			for _, frame := range made {
				if frame.Module != wire.MarkModule && !slices.Contains(modules, frame.Module) {
					modules = append(modules, frame.Module)
				}
			}
		}
	}
	if leaks == nil || slices.ContainsFunc(modules, func(module string) bool { return !l.freesOnlyByHand(module, exit.Frees) }) {
		return nil
	}
	return leaks
}

// freesOnlyByHand reports whether no destructor in a module could free USM: each of its calls
// to free has run, in a function that allocated the memory. A destructor is another function
// or, if it is inlined, has a copy for exceptions that has not run.
func (l *launch) freesOnlyByHand(module string, frees []wire.Free) bool {
	function := func(at finding.Frame) string {
		inlined := l.symbols.Resolve(at)
		return inlined[len(inlined)-1].Function
	}
	sites, all := symbols.Calls(module, regexp.MustCompile(`^_ZN4sycl3_V14freeE|async_free|^(urUSMFree|zeMemFree|clSVMFree)`))
	for _, free := range frees {
		if free.At.Module == module && slices.ContainsFunc(free.Made, func(made finding.Frame) bool {
			return made.Module == module && function(made) != "" && function(made) == function(free.At)
		}) {
			sites = slices.DeleteFunc(sites, func(site uint64) bool { return site == free.At.Address })
		}
	}
	return all && len(sites) == 0
}

// stackOf returns the frames of all of a finding's notes.
func stackOf(f finding.Finding) (stack []finding.Frame) {
	for _, note := range f.Notes {
		stack = append(stack, note.Stack...)
	}
	return stack
}
