package launcher

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/symbols"
	"github.com/urmock/urmock/internal/process/wire"
)

// sureLeaks returns the objects that a process left at exit and would have left even if it had
// returned from main. The others may belong to destructors that its call of exit has skipped.
func (l *launch) sureLeaks(program string, exit *wire.Exit) []finding.Finding {
	// The program's main is alive even if another thread calls exit.
	alive := slices.Compact(slices.Sorted(slices.Values(append(exit.Callers, program))))
	if !slices.ContainsFunc(alive, symbols.MayHaveDestructors) {
		return exit.Leaks
	}
	leaks := allocatedDirectly(exit.Leaks)
	// Memory may have been handed to an owner in any module.
	if leaks == nil || slices.ContainsFunc(exit.Loaded, func(module string) bool { return !l.hasNoFreeingDestructor(module, exit.Frees) }) ||
		!l.allWaysToFreeHaveRun(exit) {
		return nil
	}
	return leaks
}

// allocatedDirectly returns the leaks of memory that the program's own code asked its runtime for.
func allocatedDirectly(all []finding.Finding) (leaks []finding.Finding) {
	allocate := runtimes.Allocators()
	allocations := map[string][]uint64{}
	for _, leak := range all {
		made := stackOf(leak)
		if len(made) == 0 {
			continue
		}
		if _, known := allocations[made[0].Module]; !known {
			allocations[made[0].Module], _ = symbols.Calls(made[0].Module, allocate)
		}
		if slices.Contains(allocations[made[0].Module], made[0].Address) {
			leaks = append(leaks, leak)
		}
	}
	return leaks
}

// hasNoFreeingDestructor reports whether no destructor in a module could itself free USM: each of its
// calls to free has run, in a function that allocated the memory or with no destructor among its
// callers. A destructor is another function or, if it is inlined, has a copy for exceptions that
// has not run.
func (l *launch) hasNoFreeingDestructor(module string, frees []wire.Free) bool {
	sites, all := symbols.Calls(module, runtimes.Deallocators())
	for _, free := range frees {
		at := free.At[0]
		allocatedHere := func(made finding.Frame) bool {
			return made.Module == module && l.symbols.Start(made) != 0 && l.symbols.Start(made) == l.symbols.Start(at)
		}
		if at.Module == module && (slices.ContainsFunc(free.Made, allocatedHere) || !slices.ContainsFunc(free.At, l.mayBeInDestructor)) {
			sites = slices.DeleteFunc(sites, func(site uint64) bool { return site == at.Address })
		}
	}
	return all && len(sites) == 0
}

// mayBeInDestructor reports whether a frame is in a destructor, inlined or not, or has no source
// lines to tell by.
func (l *launch) mayBeInDestructor(at finding.Frame) bool {
	if at.Module == wire.MarkModule {
		return false
	}
	return slices.ContainsFunc(l.symbols.Resolve(at), func(f finding.Frame) bool { return f.File == "" || cxxname.IsDestructor(f.Function) })
}

// allWaysToFreeHaveRun reports whether no destructor could free USM through another function,
// as with resize(0): each call to a function that has led to a free has run.
func (l *launch) allWaysToFreeHaveRun(exit *wire.Exit) bool {
	var ran, callers []finding.Frame
	functions := map[string]map[uint64]bool{}
	for _, free := range exit.Frees {
		at := slices.DeleteFunc(slices.Clone(free.At), func(f finding.Frame) bool { return f.Module == wire.MarkModule })
		ran, callers = append(append(ran, at...), free.Made...), append(callers, at[1:]...)
		for _, frame := range at[:len(at)-1] {
			if functions[frame.Module] == nil {
				functions[frame.Module] = map[uint64]bool{}
			}
			functions[frame.Module][l.symbols.Start(frame)] = true
		}
	}
	for _, leak := range exit.Leaks {
		ran = append(ran, stackOf(leak)...)
	}
	var calls []finding.Frame
	for module, starts := range functions {
		for _, site := range symbols.DirectCalls(module, starts) {
			calls = append(calls, finding.Frame{Module: module, Address: site})
		}
	}
	// If a caller is not among the direct calls, it went through a pointer, and so could a destructor.
	return containsAll(calls, callers) && containsAll(ran, calls)
}

func containsAll(whole, part []finding.Frame) bool {
	has := map[finding.Frame]bool{}
	for _, frame := range whole {
		has[frame] = true
	}
	return !slices.ContainsFunc(part, func(frame finding.Frame) bool { return !has[frame] })
}

// stackOf returns the frames of all of a finding's notes.
func stackOf(f finding.Finding) (stack []finding.Frame) {
	for _, note := range f.Notes {
		stack = append(stack, note.Stack...)
	}
	return stack
}
