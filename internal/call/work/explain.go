package work

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/ur"
)

var sideNames = [2]string{"first", "second"}

func (c *command) title() string {
	if c.kernel != "" && effects.Of(c.Function).Queue.Exists() {
		return "kernel " + string(appendEscaped(nil, kernelname.Short(c.kernel)))
	}
	return c.Function.String()
}

// explainSurplus explains the commands that have no equal in the other log. Two of the same
// kernel or entry point are taken for one that has changed.
func explainSurplus(logs [2]*Log, shapes coloring) iter.Seq[Difference] {
	type likeness struct {
		function ur.Function
		kernel   string
	}
	return func(yield func(Difference) bool) {
		added := surplus(logs, shapes, 1)
		alike, explained := map[likeness][]*command{}, map[*command]bool{}
		for _, b := range added {
			key := likeness{b.Function, b.kernel}
			alike[key] = append(alike[key], b)
		}
		for _, a := range surplus(logs, shapes, 0) {
			key, difference := likeness{a.Function, a.kernel}, explainExtra(0, a)
			if others := alike[key]; len(others) > 0 {
				difference = explainChange(logs, a, others[0])
				alike[key], explained[others[0]] = others[1:], true
			}
			if !yield(difference) {
				return
			}
		}
		for _, b := range added {
			if !explained[b] && !yield(explainExtra(1, b)) {
				return
			}
		}
	}
}

// surplus returns the commands of one log that are left when the other's are taken away.
func surplus(logs [2]*Log, shapes coloring, side int) (left []*command) {
	// Among equal commands, one that is called just as in the other log is not to blame.
	type sameCall struct {
		shape color
		json  string
	}
	shapeCount, callCount := map[color]int{}, map[sameCall]int{}
	for id, c := range logs[1-side].work {
		shapeCount[shapes[1-side][id]]++
		callCount[sameCall{shapes[1-side][id], c.JSON}]++
	}
	var suspects []commandID
	for id, c := range logs[side].work {
		if key := (sameCall{shapes[side][id], c.JSON}); callCount[key] > 0 {
			callCount[key]--
			shapeCount[key.shape]--
		} else {
			suspects = append(suspects, id)
		}
	}
	for _, id := range suspects {
		shapeCount[shapes[side][id]]--
		if shapeCount[shapes[side][id]] < 0 {
			left = append(left, logs[side].commands[id])
		}
	}
	return left
}

func explainExtra(side int, c *command) (d Difference) {
	d.Reason = fmt.Sprintf("%s is in the %s trace, and has no counterpart in the %s", c.title(), sideNames[side], sideNames[1-side])
	d.Calls[side] = []Call{c.Call}
	return d
}

func explainChange(logs [2]*Log, a, b *command) Difference {
	var names, changes []string
	byName := map[string]*[2]*field{}
	for side, c := range []*command{a, b} {
		for _, f := range c.fields() {
			if byName[f.name] == nil {
				byName[f.name], names = &[2]*field{}, append(names, f.name)
			}
			byName[f.name][side] = &f
		}
	}
	for _, name := range names {
		if first, second := describeChange(logs, *byName[name]); first != second {
			changes = append(changes, fmt.Sprintf("%s is %s in the first trace and %s in the second", name, first, second))
		}
	}
	return Difference{a.title() + ": " + strings.Join(changes, "; "), [2][]Call{{a.Call}, {b.Call}}}
}

// describeChange returns a field's values in the two logs, or nothing if they are alike.
func describeChange(logs [2]*Log, fields [2]*field) (first, second string) {
	shown := [2]string{"not given", "not given"}
	for side, f := range fields {
		if f != nil {
			shown[side] = logs[side].show(f.description)
		}
	}
	if fields[0] == nil || fields[1] == nil || !slices.Equal(fields[0].text, fields[1].text) {
		return shown[0], shown[1]
	}
	for slot, id := range fields[0].operands {
		const unknown = "before the trace began"
		if a, b := logs[0].objects[id], logs[1].objects[fields[1].operands[slot]]; a.made != b.made {
			return a.name + " from " + cmp.Or(a.made, unknown), b.name + " from " + cmp.Or(b.made, unknown)
		}
	}
	return "", ""
}

// explainOperandMismatch explains a command whose equals in the other log are all given other objects.
func (p *pairing) explainOperandMismatch(s step) Difference {
	id := s.command
	candidates := slices.Concat(p.classOf(s).members, p.classOf(step{command: id, anchor: none}).members)
	// The colors agree, so as many of this one are left on either side.
	other := candidates[slices.IndexFunc(candidates, func(other commandID) bool { return p.commands[1][other] == none })]
	a, b, slot := p.logs[0].commands[id], p.logs[1].commands[other], p.mismatchedOperand(id, other)
	first, second := p.logs[0].objects[a.operands[slot]].name, p.logs[1].objects[b.operands[slot]].name
	fields := a.fields()
	for ; slot >= len(fields[0].operands); fields = fields[1:] {
		slot -= len(fields[0].operands)
	}
	return Difference{
		fmt.Sprintf("%s: %s is %s in the first trace and %s in the second, and these are used differently elsewhere",
			a.title(), fields[0].name, first, second),
		[2][]Call{{a.Call}, {b.Call}},
	}
}

func (p *pairing) explainOrder(lost lostOrder) (d Difference) {
	l, other := p.logs[lost.side], p.logs[1-lost.side]
	earlier, later := l.commands[lost.earlier], l.commands[lost.later]
	counterparts := p.commands[lost.side]
	how := "by its wait list or a barrier"
	switch {
	case lost.memory != none:
		how = "because the host waits in between, and both use " + l.objects[lost.memory].name
	case later.previous == lost.earlier:
		how = "in an in-order queue"
	}
	outcome := "nothing orders them"
	if other.precedes(counterparts[lost.later], counterparts[lost.earlier]) {
		outcome = "it comes first"
	}
	d.Reason = fmt.Sprintf("in the %s trace %s follows %s %s; in the %s %s",
		sideNames[lost.side], later.title(), earlier.title(), how, sideNames[1-lost.side], outcome)
	d.Calls[lost.side] = []Call{earlier.Call, later.Call}
	d.Calls[1-lost.side] = []Call{other.commands[counterparts[lost.earlier]].Call, other.commands[counterparts[lost.later]].Call}
	return d
}
