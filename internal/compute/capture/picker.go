package capture

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/launch"
)

// Choice names a launch.
type Choice struct {
	// Kernel is any of a kernel's names. Number counts its launches from 1, as they are enqueued.
	Kernel string
	Number int
}

// numberSuffix leaves alone the double colons of a name from C++.
var numberSuffix = regexp.MustCompile(`(?s)^(.*[^:])?:\s*([-+]?\d*)$`)

// ParseChoice reads KERNEL or KERNEL:N.
func ParseChoice(text string) (Choice, error) {
	c := Choice{strings.TrimSpace(text), 1}
	if parts := numberSuffix.FindStringSubmatch(c.Kernel); parts != nil {
		n, err := strconv.Atoi(parts[2])
		if err != nil || n < 1 {
			return c, fmt.Errorf("launches count from 1, so there is no launch %q", parts[2])
		}
		c = Choice{strings.TrimSpace(parts[1]), n}
	}
	if c.Kernel == "" {
		return c, errors.New("want KERNEL or KERNEL:N, such as scale:2")
	}
	return c, nil
}

// News is what a [Picker] has to say. One field is set.
type News struct {
	// Seen is the symbol of a kernel that has been enqueued for the first time.
	Seen string `json:",omitzero"`
	// Enqueued counts the launches of the chosen kernel, up to the chosen number.
	Enqueued int `json:",omitzero"`
	// Faulty is the number of the first of its other launches to have a finding.
	Faulty int     `json:",omitzero"`
	Record *Record `json:",omitzero"`
	// Failure says why the launch cannot be captured. No record follows.
	Failure string `json:",omitzero"`
}

// Picker finds the chosen launch among those of one process, and records it.
type Picker struct {
	choice Choice
	send   func(News)

	mu sync.Mutex
	// matches says of each symbol so far whether it is the chosen kernel's.
	matches  map[string]bool
	enqueued int
	// tellFaulty sends the first number that it is given.
	tellFaulty sync.Once
}

// NewPicker returns a picker that passes its news to send, which must be safe for concurrent use.
func NewPicker(choice Choice, send func(News)) *Picker {
	return &Picker{choice: choice, send: send, matches: map[string]bool{}}
}

// Tap is a [launch.Tap].
func (p *Picker) Tap(kernel *launch.Info) launch.Witness {
	p.mu.Lock()
	defer p.mu.Unlock()
	matches, known := p.matches[kernel.Name]
	if !known {
		matches = kernelname.Matches(p.choice.Kernel, kernel.Name)
		p.matches[kernel.Name] = matches
		p.send(News{Seen: kernel.Name})
	}
	if !matches {
		return nil
	}
	p.enqueued++
	if p.enqueued <= p.choice.Number {
		p.send(News{Enqueued: p.enqueued})
	}
	if p.enqueued == p.choice.Number {
		return newRecorder(p.enqueued, p.send)
	}
	return bystander{p, p.enqueued}
}

// bystander is the witness of one of the kernel's other launches. Findings do not say which launch
// they came from, so it tells the user which number to ask for.
type bystander struct {
	*Picker
	number int
}

func (bystander) Begin(launch.Kernel, *launch.Launch, launch.Setting) {}
func (bystander) End(*launch.Outcome)                                 {}

func (b bystander) Explained(f finding.Finding) { b.Reported(f) }

func (b bystander) Reported(finding.Finding) {
	b.tellFaulty.Do(func() { b.send(News{Faulty: b.number}) })
}
