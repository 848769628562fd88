// Package trace writes, reads and compares logs of calls.
//
// A trace is JSON Lines, with names for handles, enums and flags, and pointers as
// allocation plus offset. It holds no host address, so the same calls give the same
// bytes. On the simulator it also has each command with its virtual times, and the
// ITT events of kernels. docs/traces.md describes the format.
//
// A [Writer] makes a trace. [Read] yields its records one at a time, for [Print],
// [Summarize], [Diff], [WriteChrome] and [WriteDOT].
package trace

import (
	"io"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/internal/support/tracefile"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Version is the version of the format that a [Writer] writes, and the newest that
// [Read] reads.
const Version = tracefile.Version

// Writer writes a trace as it goes. It is safe for concurrent use.
type Writer struct {
	mu      sync.Mutex
	log     *tracefile.Log
	encoder calljson.Encoder
	line    []byte

	unsubscribe []func()
}

// NewWriter starts a trace on out, which gets one Write for each line.
func NewWriter(out io.Writer) *Writer { return &Writer{log: tracefile.New(out)} }

// Create starts a trace in a file, which keeps every line however the process ends.
func Create(path string) (*Writer, error) {
	log, err := tracefile.Create(path)
	if err != nil {
		return nil, err
	}
	return &Writer{log: log}, nil
}

// ToFile traces a mock to a file until the mock closes. An error fails t.
func ToFile(t urmock.TB, m *urmock.Mock, path string) {
	t.Helper()
	w, err := Create(path)
	if err != nil {
		t.Errorf("trace: %v", err)
		return
	}
	w.Attach(m)
	m.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Errorf("trace: %v", err)
		}
	})
}

// Attach adds each mark, each call to the mock when it ends and, on the simulator, each command
// and ITT event. Close the mock before the writer, to have its last commands too.
// Unlike other tracers, it outlasts a reset of the mock's hooks.
func (w *Writer) Attach(m *urmock.Mock) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.encoder.Mock = m
	tracer := m.Trace(urmock.Tracer{Epilogue: func(call *urmock.Traced) { w.Call(call.Params, call.Err) }})
	w.unsubscribe = append(w.unsubscribe, tracer.Keep().Remove, m.OnMark(w.mark).Keep().Remove)
	if m.Sim != nil {
		w.unsubscribe = append(w.unsubscribe, m.Sim.Observe(w.command), m.Sim.SubscribeITT(w.annotation))
	}
}

// Call adds a call that has ended with err.
func (w *Writer) Call(p ur.Params, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.line = w.encoder.AppendCall(w.line[:0], p, err)
	w.log.Write(w.line)
}

func (w *Writer) mark(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.line = append(gjson.AppendJSONString(append(w.line[:0], `{"mark":`...), name), "}\n"...)
	w.log.Write(w.line)
}

func (w *Writer) command(c sim.Completed) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.line = appendCommand(w.line[:0], &w.encoder, &c)
	w.log.Write(w.line)
}

func (w *Writer) annotation(e itt.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.line = appendAnnotation(w.line[:0], &e)
	w.log.Write(w.line)
}

// Close detaches the writer and marks the trace as complete. It returns the first
// error in writing, after which nothing more was written.
func (w *Writer) Close() error {
	w.mu.Lock()
	unsubscribe, err := w.unsubscribe, w.log.Close()
	w.unsubscribe = nil
	w.mu.Unlock()
	for _, stop := range unsubscribe {
		stop()
	}
	return err
}

// Formatter gives calls the one-line form of [Record.String]. It learns the names of
// pointers from the calls, so give it all of them, in order. It is safe for
// concurrent use.
type Formatter struct {
	mu      sync.Mutex
	encoder calljson.Encoder
}

// NewFormatter returns a formatter for the calls to m, which may be nil.
func NewFormatter(m *urmock.Mock) *Formatter {
	return &Formatter{encoder: calljson.Encoder{Mock: m}}
}

// Format returns a call that has ended with err, such as
//
//	urUSMFree(Context: context#1, Mem: usm#2)
func (f *Formatter) Format(p ur.Params, err error) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return formatLine(string(f.encoder.AppendCall(nil, p, err)))
}
