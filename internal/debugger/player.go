package debugger

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/device/launch"
)

// event is a moment at which a rehearsal can be halted.
type event struct {
	kind eventKind
	// lanes are those that it happens to, in order.
	lanes []int
	// stop is one of [debuginfo.Map.Stops]. Under a recursive function, each lane's [progress] has its own copy.
	stop    *debuginfo.Stop
	write   exec.Write
	finding finding.Finding
}

type eventKind uint8

const (
	// arrives is the event of lanes that reach a stop or, in a kernel that has none, begin.
	arrives eventKind = iota
	ends
	willWrite
	hasWritten
	faults
)

// progress is how far a work-item has come.
type progress struct {
	// at is its latest stop, and begun the latest at which it began a line.
	at, begun *debuginfo.Stop
	// arrivals counts its events of that kind.
	arrivals uint64
	// beginsLine is set if at is where it began the line, and repeatsLine too if a loop has brought it
	// there from the same line.
	beginsLine, repeatsLine, ended bool
	calls                          debuginfo.CallStack
}

func (p *progress) position() debuginfo.Position {
	if p.at == nil {
		return debuginfo.Position{}
	}
	return p.at.Position
}

// player runs a rehearsal from one event to another, on a goroutine of its own that waits
// while the user's commands run. Events are the same in each run, so their number is a time.
type player struct {
	rehearsal *exec.Rehearsal
	launch    *launch.Launch
	source    *debuginfo.Map
	// introduced is set once the user has been told of the launch.
	introduced bool
	// foreseen is how the launch will end, or nil until that is needed.
	foreseen *launch.Outcome

	// now is the time of the present event, and opening that of the first arrival.
	now, opening uint64
	event
	batch exec.Batch
	// running has the progress of the work-items, by the first work-group of their batch and their
	// lane. Those of the present batch are also in items.
	running   map[uint64][]progress
	items     []progress
	addresses map[*ir.Storage]uint64
	// over is set once the rehearsal has ended or is no longer wanted.
	over bool

	until func() bool
	// beforeWrite is called at each event of the kind willWrite.
	beforeWrite func()
	// resume is nil unless the goroutine is waiting. It is closed to end that.
	resume, halted chan struct{}
	abandoned      bool
}

func newPlayer(rehearsal *exec.Rehearsal, l *launch.Launch, source *debuginfo.Map, beforeWrite func()) *player {
	return &player{rehearsal: rehearsal, launch: l, source: source, beforeWrite: beforeWrite, halted: make(chan struct{})}
}

// play runs to the next event at which until is true, and reports whether there was one. Until is
// called on the other goroutine, while this one waits.
func (p *player) play(until func() bool) bool {
	p.until = until
	switch {
	case p.over:
		return false
	case p.resume == nil:
		p.resume, p.running, p.abandoned = make(chan struct{}), map[uint64][]progress{}, false
		go func() {
			p.rehearsal.Run(p.launch, p)
			p.over, p.resume = true, nil
			p.halted <- struct{}{}
		}()
	default:
		p.resume <- struct{}{}
	}
	<-p.halted
	return !p.over
}

// abandon ends the rehearsal.
func (p *player) abandon() {
	if p.resume != nil {
		close(p.resume)
		<-p.halted
	}
	p.over = true
}

// rewind goes back to before the first event.
func (p *player) rewind() {
	p.abandon()
	p.now, p.over, p.items = 0, false, nil
}

// seek goes to the event of a time, and reports whether there is one.
func (p *player) seek(time uint64) bool {
	if p.over || time < p.now {
		p.rewind()
	}
	return time == p.now || p.play(func() bool { return p.now == time })
}

// enter makes a batch the present one.
func (p *player) enter(b exec.Batch) {
	if p.now == 0 {
		p.addresses = b.Addresses()
	}
	p.batch, p.items = b, p.running[b.First()]
	if p.items != nil {
		return
	}
	for first, items := range p.running {
		if !slices.ContainsFunc(items, func(i progress) bool { return !i.ended }) {
			delete(p.running, first)
		}
	}
	p.items = make([]progress, b.Lanes())
	p.running[b.First()] = p.items
}

// pass halts at an event if that is wanted, and reports whether the rehearsal is to go on.
func (p *player) pass(e event) bool {
	p.now++
	p.event = e
	if p.opening == 0 && e.kind != willWrite && e.kind != hasWritten {
		p.opening = p.now
	}
	if e.kind == willWrite {
		p.beforeWrite()
	}
	if !p.abandoned && p.until() {
		resume := p.resume
		p.halted <- struct{}{}
		_, goOn := <-resume
		p.abandoned = !goOn
	}
	return !p.abandoned
}

// Reached implements [exec.Observer].
func (p *player) Reached(b exec.Batch, mark any) bool {
	p.enter(b)
	lanes := b.Active()
	if mark == debuginfo.Exit {
		for _, lane := range lanes {
			p.items[lane].ended = true
		}
		return p.pass(event{kind: ends, lanes: lanes})
	}
	stop, isStop := mark.(*debuginfo.Stop)
	if !isStop && mark != debuginfo.Entry {
		for _, lane := range lanes {
			p.source.Follow(mark, laneMemory{p, lane})
		}
		return true
	}
	if !isStop && len(p.source.Stops) > 0 {
		return true
	}
	for _, lane := range lanes {
		i := &p.items[lane]
		i.arrivals, i.beginsLine, i.repeatsLine = i.arrivals+1, false, false
		if isStop {
			i.at = i.calls.Reach(stop)
		}
		if isStop && stop.BeginsLine {
			same := i.begun != nil && i.begun.SameLine(i.at.Position)
			i.repeatsLine = same && stop.Index <= i.begun.Index
			i.beginsLine, i.begun = !same || i.repeatsLine, i.at
		}
	}
	return p.pass(event{kind: arrives, lanes: lanes, stop: stop})
}

// Writes implements [exec.Observer].
func (p *player) Writes(b exec.Batch, w exec.Write, done bool) bool {
	p.enter(b)
	kind := willWrite
	if done {
		kind = hasWritten
	}
	return p.pass(event{kind: kind, lanes: b.Active(), write: w})
}

// Found implements [exec.Observer].
func (p *player) Found(b exec.Batch, lane int, f finding.Finding) bool {
	p.enter(b)
	return p.pass(event{kind: faults, lanes: []int{lane}, finding: f})
}

// laneOf returns a work-item's lane in the present batch, and whether it is in that.
func (p *player) laneOf(i item) (int, bool) {
	lane := (i.group-p.batch.First())*p.launch.GroupSize() + i.local
	return int(lane), i.group >= p.batch.First() && lane < uint64(len(p.items))
}

func (p *player) itemOf(lane int) item {
	size := p.launch.GroupSize()
	return item{p.batch.First() + uint64(lane)/size, uint64(lane) % size}
}

// involves returns the progress of a work-item if the present event happens to it, and otherwise nil.
func (p *player) involves(i item) *progress {
	lane, present := p.laneOf(i)
	if _, found := slices.BinarySearch(p.lanes, lane); !present || !found {
		return nil
	}
	return &p.items[lane]
}

// arrival returns the stop that a work-item reaches at the present event, or nil.
func (p *player) arrival(i item) *debuginfo.Stop {
	if progress := p.involves(i); p.kind == arrives && progress != nil {
		return progress.at
	}
	return nil
}

// isOutside reports whether a work-item reaches a stop at the present event that is not within a call.
func (p *player) isOutside(i item, call *debuginfo.Call) bool {
	stop := p.arrival(i)
	return stop != nil && call != nil && !stop.Call.Within(call)
}
