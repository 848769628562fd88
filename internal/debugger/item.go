package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/device/launch"
)

// item is a work-item: the place of its work-group in the launch, and its local linear id.
type item struct{ group, local uint64 }

func (i item) globalID(l *launch.Launch) [3]uint64 {
	group := l.GroupID(i.group)
	return l.GlobalID(group, l.LocalID(group, i.local))
}

// itemWithID returns the work-item that has a global id, and whether the launch has one.
func itemWithID(l *launch.Launch, id [3]uint64) (i item, exists bool) {
	var group, local [3]uint64
	for d := range id {
		id[d] -= l.Offset[d]
		if id[d] >= l.GlobalSize[d] {
			return item{}, false
		}
		group[d], local[d] = id[d]/l.LocalSize[d], id[d]%l.LocalSize[d]
	}
	linear := func(id, size [3]uint64) uint64 { return (id[2]*size[1]+id[1])*size[0] + id[0] }
	i = item{linear(group, l.Groups()), linear(local, l.SizeOf(group))}
	if i.group < uint64(len(l.GroupOrder)) {
		i.group = uint64(slices.Index(l.GroupOrder, int(i.group)))
	}
	return i, true
}

// parseID reads a global id such as "5", "5,2" or "(5, 2, 0)".
func parseID(text string) (id [3]uint64, err error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("(), \t", r) })
	for d, part := range parts[:min(len(parts), len(id))] {
		id[d], err = strconv.ParseUint(part, 10, 64)
		if err != nil {
			break
		}
	}
	if err != nil || len(parts) == 0 || len(parts) > len(id) {
		return id, fmt.Errorf("a work-item is named by its global id, such as 5 or 5,2, and not %q", text)
	}
	return id, nil
}

// numerals returns those of some numbers that are for dimensions which the launch makes use of.
func (s *Session) numerals(numbers [3]uint64) []string {
	l, n := s.player.launch, len(numbers)
	for n > 1 && l.GlobalSize[n-1] == 1 && l.Offset[n-1] == 0 {
		n--
	}
	return strings.Fields(strings.Trim(fmt.Sprint(numbers[:n]), "[]"))
}

func (s *Session) extent(sizes [3]uint64) string { return strings.Join(s.numerals(sizes), "x") }

func (s *Session) tuple(id [3]uint64) string {
	numerals := s.numerals(id)
	if len(numerals) == 1 {
		return numerals[0]
	}
	return "(" + strings.Join(numerals, ",") + ")"
}

func (s *Session) nameOf(i item) string { return s.tuple(i.globalID(s.player.launch)) }

// progressOf returns that of a work-item in the present batch.
func (s *Session) progressOf(i item) *progress {
	lane, _ := s.player.laneOf(i)
	return &s.player.items[lane]
}

// stack returns the selected work-item's calls, innermost first.
func (s *Session) stack() []debuginfo.Position { return s.progressOf(s.focus).position().Stack() }

// selected returns the position of the selected frame, which is zero if there is none.
func (s *Session) selected() debuginfo.Position {
	if stack := s.stack(); s.frame < len(stack) {
		return stack[s.frame]
	}
	return debuginfo.Position{}
}

// condition returns a clause for a work-item that is not running, or "".
func (s *Session) condition(i item) string {
	lane, _ := s.player.laneOf(i)
	switch p := s.progressOf(i); {
	case p.ended:
		return "has ended"
	case s.player.involves(i) != nil || s.player.kind == faults && slices.Contains(s.player.batch.Active(), lane):
		return ""
	case p.arrivals == 0:
		return "has not begun"
	case s.player.batch.AtGate(lane):
		return "waits at a barrier"
	}
	return "waits for others to catch up"
}

func (s *Session) selectItem(text string) error {
	if text == "" {
		l := s.player.launch
		group := l.GroupID(s.focus.group)
		s.sayf("Work-item %s, which has the local id %s in group %s.", s.nameOf(s.focus), s.tuple(l.LocalID(group, s.focus.local)), s.tuple(group))
		return nil
	}
	id, err := parseID(text)
	if err != nil {
		return err
	}
	wanted, exists := itemWithID(s.player.launch, id)
	if !exists {
		return fmt.Errorf("there is no work-item %s among the %s of the launch", text, s.extent(s.player.launch.GlobalSize))
	}
	if _, present := s.player.laneOf(wanted); !present {
		if err := s.visit(wanted); err != nil {
			return err
		}
	}
	s.focus = wanted
	s.showStop("Work-item " + s.nameOf(wanted))
	return nil
}

// visit moves the launch to where a work-item of another batch first reaches the present line or, if it
// never does, to where it begins.
func (s *Session) visit(wanted item) error {
	p, from, line := s.player, s.player.now, s.progressOf(s.focus).position()
	if wanted.group < p.batch.First() || len(p.running) > 1 {
		p.rewind()
	}
	var begins uint64
	there := false
	p.play(func() bool {
		progress := p.involves(wanted)
		if progress == nil || p.kind != arrives && p.kind != ends {
			return s.interrupted.Load()
		}
		if begins == 0 {
			begins = p.now
		}
		there = p.kind == arrives && progress.position().SameLine(line)
		return there || p.kind == ends
	})
	switch {
	case there:
		s.sayf("Its group was not running, so the launch has moved to where it first reaches this line.")
	case begins != 0:
		p.seek(begins)
		s.sayf("Its group was not running, and it never reaches this line, so the launch has moved to where it begins.")
	case s.interrupted.Load():
		p.seek(from)
		return errors.New("interrupted")
	default:
		p.seek(from)
		return errors.New("the launch is cut short before that work-item begins")
	}
	return nil
}

// eachOfGroup prints a text for each work-item of the selected one's group. Neighbours with the same
// text share a line.
func (s *Session) eachOfGroup(text func(item) string) {
	l := s.player.launch
	size := l.SizeOf(l.GroupID(s.focus.group))
	texts := make([]string, size[0]*size[1]*size[2])
	for local := range texts {
		texts[local] = text(item{s.focus.group, uint64(local)})
	}
	var rows [][]string
	for first, end := 0, 0; first < len(texts); first = end {
		for end < len(texts) && texts[end] == texts[first] {
			end++
		}
		names, mark := s.nameOf(item{s.focus.group, uint64(first)}), " "
		if end > first+1 {
			names += "-" + s.nameOf(item{s.focus.group, uint64(end - 1)})
		}
		if first <= int(s.focus.local) && int(s.focus.local) < end {
			mark = "*"
		}
		rows = append(rows, []string{mark + " " + names, texts[first]})
	}
	s.table(rows)
}

func (s *Session) listItems(string) error {
	s.eachOfGroup(func(i item) string {
		p, condition := s.progressOf(i), s.condition(i)
		switch {
		case p.at == nil || p.ended:
			return cmp.Or(condition, "runs")
		case condition != "":
			return condition + ", after " + place(p.position())
		}
		return "at " + place(p.position())
	})
	return nil
}

func (s *Session) printForAll(text string) error {
	e, style, err := s.parseInScope(text)
	if err != nil {
		return err
	}
	own := s.selected()
	s.eachOfGroup(func(i item) string {
		// A work-item that is in the same call is asked there, though it may have gone deeper.
		at := s.progressOf(i).position()
		for _, outer := range at.Stack() {
			if outer.Call == own.Call {
				at = outer
			}
		}
		result, err := s.envAt(i, at).show(e, style)
		if err != nil {
			result = fmt.Sprintf("<%v>", err)
		}
		switch {
		case s.progressOf(i).ended && !s.progressOf(s.focus).ended:
			result += "  (has ended)"
		case at.Call != nil && !at.SameLine(own):
			result += "  (at " + place(at) + ")"
		}
		return result
	})
	return nil
}
