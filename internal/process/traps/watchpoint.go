//go:build linux

package traps

import (
	"errors"
	"slices"
	"time"

	"github.com/urmock/urmock/internal/device/memory"
)

// registersPerThread is how many watchpoints an x86 processor has.
const registersPerThread = 4

// These are estimates of the time that it takes to change an event, and to open and close one.
const changeCost, openCost = 2900 * time.Nanosecond, 17 * time.Microsecond

// word is what a watchpoint covers. The zero word is none.
type word struct {
	memory.Range
	noReads bool
}

// wordAt returns the widest aligned word of up to 8 bytes that holds an address and lies in a range.
func wordAt(within memory.Range, address uint64, noReads bool) word {
	for size := uint64(8); ; size /= 2 {
		if start := address &^ (size - 1); start >= within.Start && start+size <= within.End {
			return word{memory.Range{Start: start, End: start + size}, noReads}
		}
	}
}

// register is one of a thread's watchpoints.
type register struct {
	// event is nil until the register is first used.
	event *event
	// wanted is the word that it is to cover, and set the one that its event is enabled for.
	wanted, set word
	// turn says when it was last taken.
	turn uint64
}

// watchpoints are those of one thread. A gate switches them all in one system call, so a loop that
// watches the same words in each round changes nothing else.
type watchpoints struct {
	thread int
	// gate is nil until a register is first used.
	gate      *event
	isOn      bool
	registers [registersPerThread]register
	turns     uint64
	// cost is the estimated time of the system calls since [watchpoints.apply] began.
	cost time.Duration
}

// want has a word covered from the next [watchpoints.apply] on. It takes the register that is set to
// that word already or else an idle one. If there is none, it takes over the oldest, and returns its word.
func (w *watchpoints) want(wanted word) (lost word) {
	age := func(r *register) uint64 {
		switch {
		case r.wanted != word{}:
			return 3 + r.turn
		case r.set == wanted:
			return 0
		case r.set != word{}:
			return 1 // It would have to be disabled otherwise.
		}
		return 2
	}
	best := &w.registers[0]
	for i := range w.registers {
		if r := &w.registers[i]; age(r) < age(best) {
			best = r
		}
	}
	w.turns++
	lost, best.wanted, best.turn = best.wanted, wanted, w.turns
	return lost
}

// release gives up the words in a range from the next [watchpoints.apply] on.
func (w *watchpoints) release(bytes memory.Range) {
	for i := range w.registers {
		if r := &w.registers[i]; bytes.Start <= r.wanted.Start && r.wanted.Start < bytes.End {
			r.wanted = word{}
		}
	}
}

func (w *watchpoints) isIdle() bool {
	return !slices.ContainsFunc(w.registers[:], func(r register) bool { return r.wanted != word{} })
}

// apply makes the thread's watchpoints those that are wanted.
func (w *watchpoints) apply() (cost time.Duration, err error) {
	w.cost = 0
	if err = w.update(); errors.Is(err, errClosed) {
		w.close()
		err = w.update()
	}
	if err != nil {
		w.close()
	}
	return w.cost, err
}

func (w *watchpoints) update() (err error) {
	if w.isIdle() {
		return w.switchGate(false)
	}
	if w.gate == nil {
		w.cost += openCost
		if w.gate, err = openEvent(gateSettings(), w.thread, nil); err != nil {
			return err
		}
	}
	for i := range w.registers {
		if err := w.updateRegister(&w.registers[i]); err != nil {
			return err
		}
	}
	return w.switchGate(true)
}

func (w *watchpoints) updateRegister(r *register) (err error) {
	if r.set == r.wanted {
		return nil
	}
	// Linux gives the processor a group's events only as the gate opens, so one that is enabled
	// behind an open gate would see nothing.
	if r.wanted != (word{}) {
		if err := w.switchGate(false); err != nil {
			return err
		}
	}
	switch {
	case r.wanted == word{}:
		err = r.event.disable()
	case r.event != nil:
		err = r.event.change(r.wanted.settings())
	default:
		w.cost += openCost
		r.event, err = openEvent(r.wanted.settings(), w.thread, w.gate)
	}
	w.cost += changeCost
	r.set = r.wanted
	return err
}

func (w *watchpoints) switchGate(on bool) error {
	if w.isOn == on {
		return nil
	}
	w.isOn = on
	w.cost += changeCost
	if on {
		return w.gate.enable()
	}
	return w.gate.disable()
}

// close closes the events, but remembers what is wanted.
func (w *watchpoints) close() {
	for i := range w.registers {
		r := &w.registers[i]
		r.event.close()
		r.event, r.set = nil, word{}
	}
	w.gate.close()
	w.gate, w.isOn = nil, false
}
