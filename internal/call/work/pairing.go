package work

import (
	"math"
	"slices"
)

// pairing gives commands and objects their counterparts in the other log. Its arrays have
// an element for each side, 0 for the first log and 1 for the second.
type pairing struct {
	logs     [2]*Log
	colors   coloring
	commands [2][]commandID
	objects  [2][]objectID

	steps []step
	// commandSteps and objectSteps have the index of the step that paired each of the first log's.
	commandSteps, objectSteps []int32
	// classes has the second log's commands by color and anchor. It is filled as needed.
	classes map[classKey]*class
	indexed map[objectID]bool
	// undos counts how often steps were taken back.
	undos int
	// effort counts the candidates that were looked at, and budget limits that and the
	// logs' searches together.
	effort, budget int
	// likely is room for the result of likelyCounterparts.
	likely []commandID
}

type classKey struct {
	anchor objectID
	color  color
}

// class is the possible counterparts of a command, in the order of the trace.
type class struct {
	members []commandID
	// The members before index free are all paired. That stays true until a step is taken back,
	// which undos detects.
	free, undos int
}

// The search's budget is a fixed amount plus an amount for each command.
const (
	baseBudget       = 1 << 20
	budgetPerCommand = 32
)

func filled[T commandID | objectID](length int) []T { return slices.Repeat([]T{none}, length) }

// newPairing prepares to pair the commands of two logs whose colors agree.
func newPairing(logs [2]*Log, colors coloring) *pairing {
	p := &pairing{
		logs: logs, colors: colors, steps: plan(logs[0], colors[0]),
		commandSteps: make([]int32, len(logs[0].commands)), objectSteps: make([]int32, len(logs[0].objects)),
		classes: map[classKey]*class{}, indexed: map[objectID]bool{},
	}
	for side, l := range logs {
		p.commands[side], p.objects[side] = filled[commandID](len(l.commands)), filled[objectID](len(l.objects))
	}
	p.budget = p.spent() + baseBudget + budgetPerCommand*len(p.steps)
	return p
}

func (p *pairing) spent() int { return p.effort + p.logs[0].effort + p.logs[1].effort }

// guess pairs each command with the first candidate that keeps the order, or else with the
// first whose objects fit. It returns the step of a command that has neither, or none.
func (p *pairing) guess() (stuck int) {
	for at, s := range p.steps {
		chosen := commandID(none)
		if p.spent() < p.budget {
			chosen, _ = p.nextCandidate(s, 0)
		}
		if chosen == none {
			left := p.classOf(s)
			i := slices.IndexFunc(left.members[left.free:], func(b commandID) bool {
				return p.commands[1][b] == none && p.mismatchedOperand(s.command, b) == none
			})
			if i < 0 {
				return at
			}
			chosen = left.members[left.free+i]
		}
		p.bind(at, chosen)
	}
	return none
}

// search looks for a pairing that keeps the order between neighbours, and reports whether
// it found one within its budget. At a dead end it goes back to the latest step that had a
// part in it, which is conflict-directed backjumping.
func (p *pairing) search() bool {
	type frame struct {
		// tried is where to go on among the candidates.
		tried int
		// culprits are the earlier steps that ruled out those that were tried.
		culprits []int32
	}
	frames := make([]frame, len(p.steps))
	for at := 0; at < len(p.steps); {
		if p.spent() > p.budget {
			return false
		}
		var chosen commandID
		chosen, frames[at].tried = p.nextCandidate(p.steps[at], frames[at].tried)
		if chosen != none {
			p.bind(at, chosen)
			at++
			continue
		}
		culprits := slices.Concat(frames[at].culprits, p.culprits(p.steps[at]))
		slices.Sort(culprits)
		culprits = slices.Compact(culprits)
		if len(culprits) == 0 {
			return false
		}
		latest := len(culprits) - 1
		for p.undos++; at > int(culprits[latest]); at-- {
			frames[at] = frame{}
			p.unbind(at - 1)
		}
		frames[at].culprits = append(frames[at].culprits, culprits[:latest]...)
		p.effort += latest
	}
	return true
}

// classOf returns the commands of the second log that have a step's color and anchor.
func (p *pairing) classOf(s step) *class {
	key := classKey{none, p.colors[0][s.command]}
	if s.anchor != none {
		key.anchor = p.objects[0][s.anchor]
	}
	if !p.indexed[key.anchor] {
		p.index(key.anchor)
	}
	c := p.classes[key]
	if c == nil {
		return &class{}
	}
	if c.undos != p.undos {
		c.free, c.undos = 0, p.undos
	}
	for c.free < len(c.members) && p.commands[1][c.members[c.free]] != none {
		c.free++
		p.effort++
	}
	return c
}

func (p *pairing) index(anchor objectID) {
	var commands []commandID
	if anchor == none {
		commands = p.logs[1].allWork()
	} else {
		commands = slices.Clone(p.logs[1].objects[anchor].uses)
	}
	p.indexed[anchor] = true
	for members := range byColor(commands, p.colors[1]) {
		p.classes[classKey{anchor, p.colors[1][members[0]]}] = &class{members: members}
	}
}

// nextCandidate returns the next counterpart that nothing rules out, or none, and where to
// go on after it. The likely ones come first, and then the rest of the class.
func (p *pairing) nextCandidate(s step, tried int) (commandID, int) {
	left := p.classOf(s)
	likely := p.likelyCounterparts(s, left)
	for ; tried < len(likely); tried++ {
		if p.culprit(s.command, likely[tried]) == noConflict {
			return likely[tried], tried + 1
		}
	}
	for i := max(tried-len(likely), left.free); i < len(left.members) && p.spent() <= p.budget; i++ {
		if b := left.members[i]; !slices.Contains(likely, b) && p.culprit(s.command, b) == noConflict {
			return b, len(likely) + i + 1
		}
	}
	return none, tried
}

// likelyCounterparts returns the commands that have a dependency where the step's has one.
func (p *pairing) likelyCounterparts(s step, left *class) []commandID {
	p.likely = p.likely[:0]
	if s.isSequential && left.free < len(left.members) {
		p.likely = append(p.likely, left.members[left.free])
	}
	for direction, neighbours := range p.logs[0].commands[s.command].neighbours {
		for _, neighbour := range neighbours[:min(len(neighbours), fewNeighbours)] {
			counterpart := p.commands[0][neighbour]
			if counterpart == none {
				continue
			}
			theirs := p.logs[1].commands[counterpart].neighbours[1-direction]
			for _, b := range theirs[:min(len(theirs), fewNeighbours)] {
				if p.colors[1][b] == p.colors[0][s.command] && p.commands[1][b] == none && !slices.Contains(p.likely, b) {
					p.likely = append(p.likely, b)
				}
			}
		}
	}
	return p.likely
}

// These stand in for a culprit step: noConflict when nothing rules a candidate out, and always
// when the candidate is ruled out whatever the earlier steps chose.
const (
	noConflict = math.MaxInt32
	always     = -1
)

// culprit returns an early step whose choice keeps b from being a's counterpart.
func (p *pairing) culprit(a, b commandID) int32 {
	p.effort++
	culprit := int32(noConflict)
	if slot := p.mismatchedOperand(a, b); slot != none {
		x := p.logs[0].commands[a].operands[slot]
		if p.objects[0][x] == none {
			x = p.objects[1][p.logs[1].commands[b].operands[slot]]
		}
		if x == none {
			return always
		}
		culprit = p.objectSteps[x]
	}
	if rival := p.commands[1][b]; rival != none {
		culprit = min(culprit, p.commandSteps[rival])
	}
	if culprit != noConflict {
		return culprit
	}
	if neighbour := p.misorderedNeighbour(0, a, b); neighbour != none {
		return p.commandSteps[neighbour]
	}
	if neighbour := p.misorderedNeighbour(1, b, a); neighbour != none {
		return p.commandSteps[p.commands[1][neighbour]]
	}
	return noConflict
}

// culprits returns the steps that rule out candidates of s.
func (p *pairing) culprits(s step) (steps []int32) {
	if s.anchor != none {
		steps = append(steps, p.objectSteps[s.anchor])
	}
	for _, b := range p.classOf(s).members {
		if p.spent() > p.budget {
			return nil
		}
		if culprit := p.culprit(s.command, b); culprit != noConflict && culprit != always {
			steps = append(steps, culprit)
		}
	}
	return steps
}

// mismatchedOperand returns the first slot in which the operands of two commands of one color cannot
// be counterparts, or none.
func (p *pairing) mismatchedOperand(a, b commandID) int {
	mine, theirs := p.logs[0].commands[a].operands, p.logs[1].commands[b].operands
	for slot, x := range mine {
		y := theirs[slot]
		if p.objects[0][x] == y {
			continue
		}
		// An object may fill several slots.
		if p.objects[0][x] != none || p.objects[1][y] != none || slices.Index(mine, x) != slices.Index(theirs, y) {
			return slot
		}
	}
	return none
}

// misorderedNeighbour returns a paired neighbour of id that the other log would not order with
// counterpart, or none.
func (p *pairing) misorderedNeighbour(side int, id, counterpart commandID) commandID {
	neighbours, other, paired := p.logs[side].commands[id].neighbours, p.logs[1-side], p.commands[side]
	for _, earlier := range neighbours[backward] {
		if paired[earlier] != none && !other.precedes(paired[earlier], counterpart) {
			return earlier
		}
	}
	for _, later := range neighbours[forward] {
		if paired[later] != none && !other.precedes(counterpart, paired[later]) {
			return later
		}
	}
	return none
}

func (p *pairing) bind(at int, b commandID) {
	a := p.steps[at].command
	p.commands[0][a], p.commands[1][b], p.commandSteps[a] = b, a, int32(at)
	for slot, x := range p.logs[0].commands[a].operands {
		if y := p.logs[1].commands[b].operands[slot]; p.objects[0][x] == none {
			p.objects[0][x], p.objects[1][y], p.objectSteps[x] = y, x, int32(at)
		}
	}
}

func (p *pairing) unbind(at int) {
	a := p.steps[at].command
	p.commands[1][p.commands[0][a]], p.commands[0][a] = none, none
	for _, x := range p.logs[0].commands[a].operands {
		if y := p.objects[0][x]; y != none && p.objectSteps[x] == int32(at) {
			p.objects[0][x], p.objects[1][y] = none, none
		}
	}
}
