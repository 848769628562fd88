package guest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/process/suppress"
	"github.com/urmock/urmock/internal/process/symbols"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/profile"
)

// This file writes reports inside the process, for its own tests or for want of a launcher.

// console stands in for the launcher of a program that was started without one.
type console struct {
	process *Process
	// hasReported is set once a finding has been printed.
	hasReported atomic.Bool
}

// readSuppressions takes the launcher's rules, so that what they suppress fails no test either.
func (p *Process) readSuppressions() (err error) {
	p.suppressions, err = suppress.Read("the suppressions", strings.NewReader(strings.Join(p.setup.Suppressions, "\n")))
	return err
}

func setupFromEnvironment(host Host) (wire.Setup, error) {
	setup := wire.Setup{Schedule: cmp.Or(host.Getenv("URMOCK_SCHEDULE"), "late")}
	if name := host.Getenv("URMOCK_PROFILE"); name != "" {
		machine, err := profile.Load(name)
		if err == nil {
			err = setup.SetProfile(machine)
		}
		if err != nil {
			return setup, fmt.Errorf("URMOCK_PROFILE: %w", err)
		}
	}
	return setup, nil
}

func (c *console) send(event wire.Event) {
	host := c.process.host
	switch {
	case event.Finding != nil:
		c.hasReported.Store(true)
		_, _ = fmt.Fprint(host.Stderr(), c.report(*event.Finding))
	case event.Unclaimed != nil:
		host.SetLastWords(c.report(*event.Unclaimed...))
	case event.Hint != "":
		_, _ = fmt.Fprintln(host.Stderr(), "liburmock:", event.Hint)
	}
}

func (c *console) report(findings ...finding.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		shown, _ := c.process.resolve(f)
		if mark := markOf(f); mark != "" {
			shown.Notes = slices.Insert(shown.Notes, 0, finding.Note{Text: "in " + mark})
		}
		fmt.Fprintln(&text, shown.Error())
	}
	return text.String()
}

func (*console) serve(*Process) {}

// ExpectDeath makes the process the child of a death test, whose findings are for the
// parent to match on standard error and not for the launcher to judge.
func (p *Process) ExpectDeath() { p.dying.Store(true) }

// judge returns where the process's findings go.
func (p *Process) judge() launcher {
	if p.dying.Load() {
		return &p.console
	}
	return p.launcher
}

// resolve returns a finding with source lines for its addresses, and whether it is suppressed.
func (p *Process) resolve(raw finding.Finding) (shown finding.Finding, suppressed bool) {
	shown = raw
	shown.Notes = slices.Clone(raw.Notes)
	for i, note := range shown.Notes {
		shown.Notes[i].Stack, _ = p.symbols.ResolveStack(note.Stack)
	}
	suppressed = slices.ContainsFunc(p.suppressions, func(rule suppress.Rule) bool { return rule.Matches(shown) })
	for i, note := range shown.Notes {
		shown.Notes[i].Stack = symbols.Shown(note.Stack)
	}
	return shown, suppressed
}

// markOf returns the mark that a finding's stacks carry, if any.
func markOf(f finding.Finding) string {
	for _, note := range f.Notes {
		if last := len(note.Stack) - 1; last >= 0 && note.Stack[last].Module == wire.MarkModule {
			return note.Stack[last].Function
		}
	}
	return ""
}

// Remark returns an outcome that is about a test's own code, where what was done at site.
func (p *Process) Remark(message, what string, site handles.Site) Outcome {
	shown, _ := p.resolve(finding.Finding{Message: message, Notes: misuse.At(nil, what, site)})
	return Outcome{Finding: shown}
}

// Text returns the report. That of a remark cannot be mistaken for a finding's.
func (o Outcome) Text() string {
	if o.Warning {
		o.Finding.Message += " (warning)"
	}
	if o.Finding.Kind == "" {
		return "urmock - " + strings.TrimPrefix(o.Finding.Error(), "urmock: : ")
	}
	return o.Finding.Error()
}
