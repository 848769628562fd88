package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/process/symbols"
	"github.com/urmock/urmock/internal/support/suggest"
)

// Capture writes the chosen launch of a run to a file. Each process counts its own launches, and the
// first to run the chosen one is taken. The launcher's lock guards it.
type Capture struct {
	choice capture.Choice
	file   *os.File
	// isNew is set if there was no such file before.
	isNew bool

	// from and writer are nil until the launch begins.
	from    *Process
	writer  *capture.Writer
	result  *capture.Result
	failure error

	// kernels has the name of each that was enqueued.
	kernels          map[string]bool
	enqueued, faulty int
}

// NewCapture opens the file, so that a run does not go to waste over a bad name. What the file holds
// stays until the launch begins.
func NewCapture(choice capture.Choice, name string) (*Capture, error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, err
	}
	_, missing := os.Lstat(name)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	return &Capture{choice: choice, file: file, isNew: missing != nil, kernels: map[string]bool{}}, nil
}

// request returns what to ask of processes. The capture may be nil.
func (c *Capture) request() *capture.Choice {
	if c == nil {
		return nil
	}
	return &c.choice
}

func (c *Capture) take(p *Process, news *capture.News, resolver *symbols.Resolver) {
	if news.Seen != "" {
		c.kernels[kernelname.Short(news.Seen)] = true
	}
	c.enqueued = max(c.enqueued, news.Enqueued)
	if c.from != nil && c.from != p {
		return
	}
	c.faulty = cmp.Or(c.faulty, news.Faulty)
	switch {
	case c.failure != nil:
	case news.Failure != "":
		c.from, c.failure = p, errors.New(news.Failure)
	case news.Record != nil:
		c.from = p
		c.failure = c.write(news.Record, resolver)
	}
}

func (c *Capture) write(r *capture.Record, resolver *symbols.Resolver) error {
	if c.writer == nil {
		c.writer = capture.NewWriter(c.file)
		if err := c.empty(); err != nil {
			return err
		}
	}
	if r.Capture != nil {
		r.Capture.Program = filepath.Base(c.from.Program)
	}
	for _, notes := range r.Notes() {
		for i := range notes {
			notes[i].Stack = portable(notes[i].Stack, resolver)
		}
	}
	c.result = cmp.Or(r.Result, c.result)
	return c.writer.Write(r)
}

// portable returns a stack as a report shows it, for a machine that has neither the program nor its
// folder.
func portable(stack []finding.Frame, resolver *symbols.Resolver) []finding.Frame {
	stack, _ = resolver.ResolveStack(stack)
	stack = symbols.Shown(stack)
	for i := range stack {
		_, stack[i].Module = filepath.Split(stack[i].Module)
	}
	return stack
}

// empty truncates the file, unless it is a pipe or a device.
func (c *Capture) empty() error {
	info, err := c.file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	return c.file.Truncate(0)
}

// Captured describes a file that has been written.
type Captured struct {
	capture.Choice
	File    string
	Process *Process
	// Ended is false if the process ended before the launch did. Otherwise it had so many Findings.
	Ended    bool
	Findings int
	// Faulty, unless zero, is the number of the kernel's first other launch that had a finding.
	Faulty int
}

// Close ends the capture after the run. If there is no launch in the file, it says why, and leaves
// no part of one behind.
func (c *Capture) Close() (Captured, error) {
	err := c.whyNot()
	if err != nil && c.writer != nil {
		err = errors.Join(err, c.empty())
	}
	err = errors.Join(err, c.file.Close())
	if err != nil {
		if c.isNew {
			err = errors.Join(err, os.Remove(c.file.Name()))
		}
		return Captured{}, fmt.Errorf("nothing was captured: %w", err)
	}
	done := Captured{Choice: c.choice, File: c.file.Name(), Process: c.from, Ended: c.result != nil, Faulty: c.faulty}
	if done.Ended {
		done.Findings = len(c.result.Findings) + len(c.result.Outside)
	}
	return done, nil
}

func (c *Capture) whyNot() error {
	launch := fmt.Sprintf("launch %d of kernel %q", c.choice.Number, c.choice.Kernel)
	switch {
	case c.failure != nil:
		return fmt.Errorf("%s: %w", launch, c.failure)
	case c.writer != nil && c.writer.Launched():
		return nil
	case c.writer != nil:
		return fmt.Errorf("%v ended while the data of %s was being saved", c.from, launch)
	case c.enqueued >= c.choice.Number:
		return fmt.Errorf("%s was enqueued but never ran; if the program ended without waiting for it, try --schedule eager", launch)
	case c.enqueued > 0:
		return fmt.Errorf("there is no %s, which was launched only %s", launch, english.Plural(c.enqueued, "time", ""))
	case len(c.kernels) == 0:
		return errors.New("the program launched no kernel")
	}
	return c.unknownKernel()
}

func (c *Capture) unknownKernel() error {
	const listed = 100
	names := slices.Sorted(maps.Keys(c.kernels))
	var text strings.Builder
	fmt.Fprintf(&text, "no kernel named %q was launched", c.choice.Kernel)
	if meant, ok := suggest.Nearest(c.choice.Kernel, names); ok {
		fmt.Fprintf(&text, "; did you mean %q?", meant)
	}
	text.WriteString("\nthe program launched:")
	for _, name := range names[:min(len(names), listed)] {
		fmt.Fprintf(&text, "\n    %q", name)
	}
	if len(names) > listed {
		fmt.Fprintf(&text, "\n    and %d more", len(names)-listed)
	}
	return errors.New(text.String())
}
