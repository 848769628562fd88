package launch

import (
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Tally counts the work-groups of a launch that have ended. It is safe for concurrent use, and
// a nil Tally counts nothing.
type Tally struct{ groups atomic.Uint64 }

// Add counts so many more work-groups.
func (t *Tally) Add(groups uint64) {
	if t != nil {
		t.groups.Add(groups)
	}
}

// Reset is for a launch that discards what it has done and starts again.
func (t *Tally) Reset() {
	if t != nil {
		t.groups.Store(0)
	}
}

// Count returns the number of work-groups so far. The tally must not be nil.
func (t *Tally) Count() uint64 { return t.groups.Load() }

// Progress says how many of a launch's work-groups are done.
type Progress struct {
	// Kernel is the kernel's symbol, which may hold any bytes.
	Kernel       string
	Done, Groups uint64
}

// Display shows the progress of a launch to the user.
type Display interface {
	// Show replaces what is shown.
	Show(Progress)
	// Erase returns once nothing is shown, so that other output can follow.
	Erase()
}

const (
	// lookInterval is how often a meter looks at the launch that is running.
	lookInterval = 250 * time.Millisecond
	// quietLooks is how many of those looks a launch lasts before it is shown.
	quietLooks = 8
)

// Meter shows the progress of launches that run for long, one at a time. A launch neither reads
// the clock nor has a timer of its own, since most are over in microseconds.
type Meter struct {
	display Display
	tally   Tally
	output  erasingWriter

	mu sync.Mutex
	// running describes the launch. Its Groups is 0 between launches.
	running Progress
	// looks counts the timer's looks at that launch.
	looks           int
	timerSet, shown bool
}

// NewMeter returns a meter that shows launches on a display.
func NewMeter(display Display) *Meter { return &Meter{display: display} }

// Run is [Kernel.Run], with the launch's progress shown unless m is nil.
func (m *Meter) Run(k Kernel, l *Launch, out *Outcome) {
	if m != nil {
		m.begin(k, l)
		defer m.end()
	}
	k.Run(l, out)
}

func (m *Meter) begin(k Kernel, l *Launch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running, m.looks = Progress{Kernel: k.Info().Name, Groups: l.GroupCount()}, 0
	m.tally.Reset()
	l.Ended = &m.tally
	if l.Output != nil {
		m.output = erasingWriter{m, l.Output}
		l.Output = &m.output
	}
	if !m.timerSet {
		m.timerSet = true
		time.AfterFunc(lookInterval, m.look)
	}
}

func (m *Meter) end() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running = Progress{}
	m.erase()
}

// look leaves the timer unset if it finds no launch, so that an idle process is not woken.
func (m *Meter) look() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.timerSet = m.running.Groups > 0
	if !m.timerSet {
		return
	}
	m.looks++
	if m.looks > quietLooks {
		m.running.Done, m.shown = m.tally.Count(), true
		m.display.Show(m.running)
	}
	time.AfterFunc(lookInterval, m.look)
}

func (m *Meter) erase() {
	if m.shown {
		m.shown = false
		m.display.Erase()
	}
}

// erasingWriter keeps what a kernel prints from being mixed with its progress.
type erasingWriter struct {
	meter *Meter
	to    io.Writer
}

func (w *erasingWriter) Write(text []byte) (int, error) {
	w.meter.mu.Lock()
	w.meter.erase()
	w.meter.mu.Unlock()
	return w.to.Write(text)
}
