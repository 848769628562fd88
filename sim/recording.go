package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// Command buffers and captured graphs both record commands and run them later. Each run makes a
// command of every recorded one, so a missing dependency is a race like any other.

// recorded is a command that is kept for later runs.
type recorded struct {
	fn   ur.Function
	kind ur.Command
	// site is where it was captured. It is zero in a command buffer, whose commands are
	// reported where the buffer was enqueued.
	site handles.Site
	// work is nil for a command that only waits.
	work work
	// after holds the indices of the earlier recorded commands that it waits for.
	after []int
	// waits are the events that it waits for too, and signal is the one that it signals, if any.
	waits  []*event
	signal *event
}

// objects returns what must live for as long as the command is kept.
func (r *recorded) objects() (held []*handles.Object) {
	if r.work != nil {
		held = slices.Clone(r.work.objects())
	}
	for _, e := range r.waits {
		held = append(held, e.Object)
	}
	if r.signal != nil {
		held = append(held, r.signal.Object)
	}
	return held
}

func objectsOf(commands []recorded) (held []*handles.Object) {
	for i := range commands {
		held = append(held, commands[i].objects()...)
	}
	return held
}

// player runs a recording, and keeps its runs from overlapping.
type player struct {
	// stream is out of order, and takes the commands of the runs.
	stream   *graph.Queue
	profiled bool

	// submitting serialises the submission of runs. It guards the rest: the commands of the latest
	// run, and last, which ends it.
	submitting sync.Mutex
	commands   []*graph.Command
	last       *graph.Command
}

func (p *player) setLast(c *graph.Command) {
	if p.last != nil {
		p.last.Forget()
	}
	p.last = c
}

// running returns a command of the latest run that the host has yet to see do its work, or nil.
func (p *player) running(g *graph.Graph) *command {
	p.submitting.Lock()
	defer p.submitting.Unlock()
	for _, c := range p.commands {
		if commandOf(c).work != nil && g.Unseen(c) && g.Peek(c).Err == nil {
			return commandOf(c)
		}
	}
	return nil
}

// replay is the work of the command that ends a run, whose event stands for all of it.
type replay struct {
	first    *graph.Command
	profiled bool
}

func (*replay) run(*command) (uint64, error)             { return 0, nil }
func (*replay) objects() []*handles.Object               { return nil }
func (*replay) names(*memory.Space, func(*memory.Block)) {}

// play enqueues one run of the commands that list returns. It starts after the player's last run
// has ended, on whichever queue.
func (m *Machine) play(q *queue, p *player, r request, list func() ([]recorded, error)) error {
	submitted, err := m.submitRun(q, p, r, list)
	m.core().graph.CatchUp(submitted)
	return err
}

// submitRun adds the commands of one run, and returns how many there are. It runs none, as a
// callback may enqueue or update the same recording.
func (m *Machine) submitRun(q *queue, p *player, r request, list func() ([]recorded, error)) (int, error) {
	p.submitting.Lock()
	defer p.submitting.Unlock()
	commands, err := list()
	if err != nil {
		return 0, err
	}
	if captured, err := m.capture(q, &r, nil, commands); captured {
		return 0, err
	}
	opening := request{fn: r.fn, kind: r.kind, waitList: r.waitList, named: true, quiet: true}
	// A run does not inherit the failure of the previous one.
	if p.last != nil && m.core().graph.Peek(p.last).Err == nil {
		opening.after = []*graph.Command{p.last}
	}
	first, err := m.submit(q, &opening, nil)
	if err != nil {
		return 0, err
	}
	last, err := m.submitRecorded(q, p, commands, first)
	if err != nil {
		return 0, err
	}
	p.setLast(&last.Command)
	closing := request{fn: r.fn, kind: r.kind, event: r.event, after: []*graph.Command{p.last}, quiet: true}
	if _, err := m.submit(q, &closing, &replay{&first.Command, p.profiled}); err != nil {
		return 0, err
	}
	const framing = 3 // the commands around the recorded ones
	return len(commands) + framing, nil
}

// submitRecorded makes a command of each recorded one, to follow first. It returns one more that
// joins them all, so that what comes next has one dependency however wide the graph is.
func (m *Machine) submitRecorded(q *queue, p *player, list []recorded, first *command) (*command, error) {
	commands := make([]*graph.Command, len(list))
	start := []*graph.Command{&first.Command}
	for i := range list {
		n := &list[i]
		r := request{fn: n.fn, kind: n.kind, site: n.site, signal: n.signal, stream: p.stream, named: true, quiet: true}
		for _, earlier := range n.after {
			r.after = append(r.after, commands[earlier])
		}
		if len(r.after) == 0 {
			r.after = append(r.after, start...)
		}
		for _, e := range n.waits {
			r.after = append(r.after, &e.latest().Command)
		}
		c, err := m.submit(q, &r, n.work)
		if err != nil {
			return nil, err
		}
		commands[i] = &c.Command
	}
	last, err := m.submit(q, &request{fn: first.fn, kind: first.kind, stream: p.stream, after: start, join: true, named: true, quiet: true}, nil)
	first.Forget()
	p.commands = commands
	for i, c := range commands {
		if list[i].signal == nil {
			c.Forget()
		}
	}
	return last, err
}
