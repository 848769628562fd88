package abi

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Loader is what an adapter knows of the loader that calls it. It is safe for concurrent use.
//
// Many revisions call themselves 0.12, and a loader that is linked statically exports no names
// to tell them by. But every loader keeps its tables in one struct, so the addresses that it
// asks to have filled give the order and the size of the tables. It copies each table at once,
// before the rest are known. So a slot is filled with a stub that stands only for its place,
// and what a stub means is settled at the first call.
type Loader struct {
	mu sync.Mutex
	// possible is the revisions that agree with all that the loader has shown.
	possible Revisions
	// fitting is those of them that the arguments of its calls have agreed with.
	fitting Revisions
	// asked has the tables that it has asked for, and origin is where the first of them lies.
	asked  []string
	origin uintptr
	file   func() []byte
	// refusal is why it is not served. It is never served again.
	refusal error
	// meanings is nil until the first call.
	meanings atomic.Pointer[meanings]
}

// meanings has, for each stub, the forms that the possible revisions give it.
type meanings [Slots][]Form

// Module is the library or program that a loader is part of.
type Module struct {
	// Revision is the name of its revision, if the user has given that.
	Revision string
	// Exports reports whether it exports a name. It is nil if the module does not export UR's.
	Exports func(name string) bool
	// File returns the contents of its file, or nothing if that cannot be read.
	File func() []byte
}

// Starts reports whether a loader that asks for a table is starting, for the first time or again.
// It must then be given to [Loader.Meet].
func (l *Loader) Starts(table string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.asked) == 0 || l.asked[0] == table
}

// Meet starts on a loader. The stubs keep their meaning, so a second must be like the first.
func (l *Loader) Meet(module Module) error {
	return l.unlessRefused(func() (err error) {
		l.asked, l.file = nil, module.File
		if l.possible == nil {
			l.possible, err = Known(module.Revision)
		}
		if err == nil && module.Exports != nil {
			l.possible, err = l.possible.Exporting(module.Exports)
		}
		return err
	})
}

func (l *Loader) unlessRefused(step func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusal == nil {
		l.refusal = step()
	}
	if l.refusal != nil {
		l.meanings.Store(nil)
	}
	return l.refusal
}

const slotSize = unsafe.Sizeof(word(0))

// Fill takes note that the loader wants a table at an address, and returns the stub for each slot.
func (l *Loader) Fill(table string, version uint32, address uintptr) (stubs []int, err error) {
	err = l.unlessRefused(func() error {
		if len(l.asked) == 0 {
			l.origin = address
		}
		l.asked = append(l.asked, table)
		l.possible = l.possible.where(func(r *Revision) bool { return r.Version == version })
		if len(l.possible) == 0 {
			return fmt.Errorf("it asks for version %d.%d", version>>16, version&0xffff)
		}
		found, largest := int(address-l.origin)/int(slotSize), 0
		l.possible = l.possible.where(func(r *Revision) bool {
			start, size := r.Place(table)
			if size == 0 || start-l.first(r) != found {
				return false
			}
			largest = max(largest, size)
			return true
		})
		if len(l.possible) == 0 {
			return fmt.Errorf("no known revision has its table %s at slot %d from %s", table, found, l.asked[0])
		}
		// If the table turns out to be smaller, the next one needs these same stubs.
		for slot := range largest {
			stubs = append(stubs, stubAt(found+slot))
		}
		return nil
	})
	return stubs, err
}

// first returns the place of the table that the loader has asked for first.
func (l *Loader) first(r *Revision) int {
	start, _ := r.Place(l.asked[0])
	return start
}

// stubAt returns the stub for a slot that lies so far after the origin, or before it.
func stubAt(distance int) int { return (distance + Slots) % Slots }

// Tables returns the address of the loader's struct, once [Loader.Fill] has succeeded.
func (l *Loader) Tables() uintptr {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.origin - uintptr(l.first(l.possible[0]))*slotSize
}

// Revisions returns those that the loader may be of. It is empty until a loader has started.
func (l *Loader) Revisions() Revisions {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.possible
}

// Form returns the form of a call to a stub, given the integers that the stub was called with.
func (l *Loader) Form(s *Server, stub int, words *[Words]uintptr) (Form, error) {
	if m := l.meanings.Load(); m != nil && len(m[stub]) == 1 {
		return m[stub][0], nil
	}
	var form Form
	err := l.unlessRefused(func() (err error) {
		if err := l.settle(stub); err != nil {
			return err
		}
		switch forms := l.meanings.Load()[stub]; len(forms) {
		case 0:
		case 1:
			form = forms[0]
		default:
			form, err = l.decide(s, stub, words)
		}
		return err
	})
	return form, err
}

// decide picks the form of a call by its arguments or, where those leave a choice, by those of
// earlier calls. These rule nothing out for good, as one of them may have been a wrong call.
func (l *Loader) decide(s *Server, stub int, words *[Words]uintptr) (Form, error) {
	best, agree := s.bestReadings(l.meanings.Load()[stub], words)
	fits := func(r *Revision) bool { return slices.Contains(best, l.formAt(r, stub)) }
	l.fitting = l.fitting.where(fits)
	if len(l.fitting) == 0 {
		l.fitting = l.possible.where(fits)
	}
	form := l.formAt(l.fitting[len(l.fitting)-1], stub)
	if !agree && slices.ContainsFunc(l.fitting, func(r *Revision) bool { return l.formAt(r, stub) != form }) {
		return 0, l.possible.Undecided(form)
	}
	return form, nil
}

func (l *Loader) formAt(r *Revision, stub int) Form {
	for place, form := range r.Forms() {
		if stubAt(place-l.first(r)) == stub {
			return form
		}
	}
	return 0
}

// settle works out what the stubs mean, and searches the loader's file if this one is in doubt.
func (l *Loader) settle(stub int) error {
	if l.meanings.Load() == nil {
		l.possible = l.possible.where(func(r *Revision) bool { return len(r.Tables) == len(l.asked) })
		if len(l.possible) == 0 {
			return errors.New("it did not ask for all tables")
		}
		l.meanings.Store(l.mean())
	}
	if len(l.meanings.Load()[stub]) > 1 && l.file != nil {
		l.possible, l.file = l.possible.Holding(l.file()), nil
		l.meanings.Store(l.mean())
	}
	return nil
}

func (l *Loader) mean() *meanings {
	m := new(meanings)
	for _, r := range l.possible {
		first := l.first(r)
		for place, form := range r.Forms() {
			if forms := &m[stubAt(place-first)]; !slices.Contains(*forms, form) {
				*forms = append(*forms, form)
			}
		}
	}
	return m
}

// Releases reports whether a stub is sure to be that of an entry point that releases or frees.
// It knows of none before the first call.
func (l *Loader) Releases(stub int) bool {
	m := l.meanings.Load()
	return m != nil && len(m[stub]) == 1 && m[stub][0].Function().Releases()
}
