package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
	"github.com/urmock/urmock/internal/support/lazy"
	"github.com/urmock/urmock/internal/support/suggest"
)

// breakpoint is a breakpoint or a watchpoint.
type breakpoint struct {
	number int
	target
	// item and condition, unless nil, say for which work-items it counts.
	item      *[3]uint64
	condition *expr.Expr

	temporary, disabled bool
	hits, ignored       int
}

// target is what a breakpoint waits for.
type target struct {
	kind targetKind
	// name is that of a file, a function, a kernel or a kind of finding. The last two may be empty,
	// which means any.
	name  string
	line  int
	watch *watch
}

type targetKind uint8

const (
	onLine targetKind = iota
	// onName is a kernel or, in a kernel of another name, a function.
	onName
	onKernel
	onFinding
	onWrite
)

func (t target) String() string {
	switch t.kind {
	case onLine:
		return "at " + place(debuginfo.Position{File: t.name, Line: t.line})
	case onName:
		return "at " + t.name
	case onKernel:
		if t.name == "" {
			return "at each kernel"
		}
		return "at kernel " + t.name
	case onFinding:
		return "at " + cmp.Or(t.name, "any") + " finding"
	}
	return "on " + t.watch.text
}

func (b *breakpoint) title() string {
	if b.kind == onWrite {
		return fmt.Sprint("Watchpoint ", b.number)
	}
	return fmt.Sprint("Breakpoint ", b.number)
}

func (b *breakpoint) String() string {
	text := b.target.String()
	if b.item != nil {
		text += ", for work-item " + strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%d,%d,%d", b.item[0], b.item[1], b.item[2]), ",0"), ",0")
	}
	if b.condition != nil {
		text += ", if " + b.condition.String()
	}
	return text
}

// startsKernel reports whether a target is the start of the present kernel.
func (s *Session) startsKernel(t target) bool {
	return t.kind == onKernel && t.name == "" || (t.kind == onKernel || t.kind == onName) && isKernel(s.Info().Name, t.name)
}

// isKernel takes any of a kernel's names, and the short one also without its scopes or template arguments.
func isKernel(symbol, name string) bool {
	short := kernelname.Short(symbol)
	return kernelname.Matches(name, symbol) || strings.HasSuffix("::"+short, "::"+name) || strings.Contains("::"+short, "::"+name+"<") && strings.HasSuffix(short, ">")
}

// stopsOf returns the stops of the present kernel that a line or a function has.
func (s *Session) stopsOf(t target) (stops []*debuginfo.Stop) {
	if t.kind == onLine {
		t.line = s.lineWithCode(t.name, t.line)
	}
	for _, stop := range s.source.Stops {
		if t.kind == onLine && stop.BeginsLine && stop.Line == t.line && isFile(stop.File, t.name) ||
			t.kind == onName && stop.BeginsCall && isFunction(stop.Call.Function, t.name) && !s.startsKernel(t) {
			stops = append(stops, stop)
		}
	}
	return stops
}

// lineWithCode returns the first line from one on that has code in the same function, or 0 if the
// line is in no function of the kernel.
func (s *Session) lineWithCode(file string, line int) (next int) {
	for _, stop := range s.source.Stops {
		f := stop.Call.Function
		if isFile(stop.File, file) && (stop.Line == line || f.File == stop.File && f.Line > 0 && f.Line <= line && line < stop.Line) && (next == 0 || stop.Line < next) {
			next = stop.Line
		}
	}
	return next
}

// isFile reports whether a name is a path or an end of it.
func isFile(file, name string) bool {
	return file == name || strings.HasSuffix("/"+path.Clean(file), "/"+strings.TrimPrefix(path.Clean(name), "/"))
}

// isFunction takes a name with or without its scopes and template arguments.
func isFunction(f *debuginfo.Function, name string) bool {
	plain, _, _ := strings.Cut(f.Name, "<")
	return f.Name == name || plain != "" && strings.HasSuffix("::"+name, "::"+plain)
}

var (
	conditionClause = lazy.Regexp(`(?i)(?:^|\s)if(?:\s|$|(\())`)
	itemClause      = lazy.Regexp(`(?i)(?:^|\s)(?:item|work-item|thread)(?:\s|$)`)
	fileAndLine     = lazy.Regexp(`^(?:(.+):)?([-+]?\d+)$`)
)

// cutClauses takes "item ID" and "if CONDITION" off the end of a command, and returns the rest.
func (b *breakpoint) cutClauses(text string) (_ string, err error) {
	if at := conditionClause().FindStringSubmatchIndex(text); at != nil {
		start := at[1]
		if at[2] >= 0 {
			start = at[2]
		}
		b.condition, err = expr.Parse(text[start:])
		if err != nil {
			return "", err
		}
		text = text[:at[0]]
	}
	if at := itemClause().FindStringIndex(text); at != nil {
		id, err := parseID(strings.TrimSpace(text[at[1]:]))
		if err != nil {
			return "", err
		}
		b.item, text = &id, text[:at[0]]
	}
	return strings.TrimSpace(text), nil
}

func (s *Session) parseTarget(text string) (target, error) {
	word, rest := cutWord(text)
	switch {
	case strings.EqualFold(word, "kernel"):
		return target{kind: onKernel, name: rest}, nil
	case strings.EqualFold(word, "finding") && rest == "":
		return target{kind: onFinding}, nil
	case strings.EqualFold(word, "finding"):
		kind, err := finding.ParseKind(rest)
		return target{kind: onFinding, name: string(kind)}, err
	}
	parts, here := fileAndLine().FindStringSubmatch(cmp.Or(text, "+0")), s.selected()
	if parts == nil {
		return target{kind: onName, name: text}, nil
	}
	line, err := strconv.Atoi(parts[2])
	if parts[1] == "" && here.File == "" {
		return target{}, errNoLines
	}
	if parts[1] == "" && (parts[2][0] == '+' || parts[2][0] == '-') {
		line += here.Line
	}
	if err != nil || line < 1 {
		return target{}, fmt.Errorf("there is no line %s", parts[2])
	}
	return target{kind: onLine, name: cmp.Or(parts[1], here.File), line: line}, nil
}

var errNoLines = errors.New("the module has no lines here: compile it with -O0 -g")

// whyAbsent explains a target that the present kernel does not have, and returns nil for others.
func (s *Session) whyAbsent(t target) error {
	if t.kind == onFinding || s.startsKernel(t) || len(s.stopsOf(t)) > 0 {
		return nil
	}
	var files, names []string
	for _, stop := range s.source.Stops {
		files, names = append(files, path.Base(stop.File)), append(names, s.functionOf(stop.Position))
	}
	switch {
	case t.kind != onLine:
		names = append(names, s.name)
		_, module := exec.Entry(s.Kernel)
		for _, k := range module.Kernels {
			names = append(names, kernelname.Short(k.Name))
			if isKernel(k.Name, t.name) {
				return fmt.Errorf("%s is another kernel", t.name)
			}
		}
		return suggest.Unknown("kernel or function", t.name, slices.Compact(slices.Sorted(slices.Values(names))))
	case len(files) == 0:
		return errNoLines
	case !slices.ContainsFunc(s.source.Stops, func(stop *debuginfo.Stop) bool { return isFile(stop.File, t.name) }):
		return suggest.Unknown("file", t.name, slices.Compact(slices.Sorted(slices.Values(files))))
	}
	return fmt.Errorf("kernel %s has no code %s", s.name, t)
}

// breaking returns the command break or, with temporary set, tbreak.
func breaking(temporary bool) func(*Session, string) error {
	return func(s *Session, text string) error { return s.setBreakpoint(text, temporary) }
}

func (s *Session) setBreakpoint(text string, temporary bool) error {
	b := &breakpoint{temporary: temporary}
	text, err := b.cutClauses(text)
	if err != nil {
		return err
	}
	b.kind = onKernel
	if text != "" || b.item == nil {
		b.target, err = s.parseTarget(text)
		if err != nil {
			return err
		}
	}
	absent := s.whyAbsent(b.target)
	if absent != nil && s.OnlyLaunch {
		return absent
	}
	if b.item != nil && s.OnlyLaunch {
		if _, exists := itemWithID(s.player.launch, *b.item); !exists {
			return fmt.Errorf("there is no such work-item among the %s of the launch", s.extent(s.player.launch.GlobalSize))
		}
	}
	if stops := s.stopsOf(b.target); len(stops) > 0 {
		if err := s.checkNames(b.condition, stops); err != nil {
			return err
		}
		if b.kind == onLine && stops[0].Line != b.line {
			why := "has no code"
			if stops[0].Call.Function.Optimized {
				why += ", or that has been optimised out"
			}
			s.sayf("Line %d %s.", b.line, why)
			b.line = stops[0].Line
		}
	}
	s.add(b)
	if absent != nil {
		s.sayf("It waits for a later launch, as it is not in this one: %v", absent)
	}
	return nil
}

// checkNames refuses a condition with a name that is known at none of some stops.
func (s *Session) checkNames(condition *expr.Expr, stops []*debuginfo.Stop) (err error) {
	for i := 0; condition != nil && i < len(stops); i++ {
		_, err = condition.Eval(s.envAt(s.focus, stops[i].Position))
		if !isUnknownName(err) {
			return nil
		}
	}
	return err
}

func (s *Session) add(b *breakpoint) {
	s.lastBreakpoint++
	b.number, s.breakpoints = s.lastBreakpoint, append(s.breakpoints, b)
	s.sayf("%s %v", b.title(), b)
}

// chosen returns the breakpoints that some numbers name, or all if there are no numbers.
func (s *Session) chosen(text string) (chosen []*breakpoint, err error) {
	if text == "" {
		return slices.Clone(s.breakpoints), nil
	}
	for word := range strings.FieldsSeq(text) {
		i := slices.IndexFunc(s.breakpoints, func(b *breakpoint) bool { return strconv.Itoa(b.number) == word })
		if i < 0 {
			return nil, fmt.Errorf("there is no breakpoint %s; see 'info breakpoints'", word)
		}
		chosen = append(chosen, s.breakpoints[i])
	}
	return chosen, nil
}

func (s *Session) remove(b *breakpoint) {
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(other *breakpoint) bool { return other == b })
}

// forChosen returns the command that does something to each breakpoint that it names.
func forChosen(do func(*Session, *breakpoint)) func(*Session, string) error {
	return func(s *Session, text string) error {
		chosen, err := s.chosen(text)
		for _, b := range chosen {
			do(s, b)
		}
		return err
	}
}

// one takes the number of a breakpoint off the start of a text.
func (s *Session) one(text string) (_ *breakpoint, rest string, err error) {
	number, rest := cutWord(text)
	if number == "" {
		return nil, "", errors.New("the number of a breakpoint must come first")
	}
	chosen, err := s.chosen(number)
	if err != nil {
		return nil, "", err
	}
	return chosen[0], rest, nil
}

func (s *Session) setCondition(text string) error {
	b, text, err := s.one(text)
	if err != nil {
		return err
	}
	var condition *expr.Expr
	if text != "" {
		condition, err = expr.Parse(text)
	}
	if err := cmp.Or(err, s.checkNames(condition, s.stopsOf(b.target))); err != nil {
		return err
	}
	b.condition = condition
	s.sayf("%s %v", b.title(), b)
	return nil
}

func (s *Session) ignore(text string) error {
	b, text, err := s.one(text)
	if err != nil {
		return err
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return fmt.Errorf("the number of hits to ignore must follow, and not %q", text)
	}
	b.ignored = int(n)
	s.sayf("%s will be passed %d times.", b.title(), n)
	return nil
}

func (s *Session) listBreakpoints(string) error {
	if len(s.breakpoints) == 0 {
		s.sayf("There are no breakpoints or watchpoints.")
	}
	for _, b := range s.breakpoints {
		text := fmt.Sprintf("%s %v; hits: %d", b.title(), b, b.hits)
		if b.temporary {
			text += "; temporary"
		}
		if b.disabled {
			text += "; disabled"
		}
		s.sayf("%s", text)
	}
	return nil
}
