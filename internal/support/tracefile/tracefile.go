// Package tracefile writes the lines of a trace so that a crash loses none.
package tracefile

import "io"

// What a trace's first line states.
const (
	Format  = "urmock-trace"
	Version = 1
	Header  = `{"format":"` + Format + `","version":1}`
)

// Log is a trace's lines between its header and its end mark. It keeps the first
// error and writes nothing after it, so a trace never has a hole. It is for one
// goroutine at a time.
type Log struct {
	out io.Writer
	// file is out, if the log opened it.
	file   io.Closer
	err    error
	closed bool
}

// New starts a trace on out, which gets one Write for each line.
func New(out io.Writer) *Log {
	l := &Log{out: out}
	l.Write([]byte(Header + "\n"))
	return l
}

// Create starts a trace in a file.
func Create(path string) (*Log, error) {
	file, err := create(path)
	if err != nil {
		return nil, err
	}
	l := New(file)
	l.file = file
	if l.err != nil {
		return nil, l.Close()
	}
	return l, nil
}

// Write adds a line, which ends with a newline.
func (l *Log) Write(line []byte) {
	if l.err == nil && !l.closed {
		_, l.err = l.out.Write(line)
	}
}

// Close marks the trace as complete, and returns the first error.
func (l *Log) Close() error {
	l.Write([]byte(`{"end":true}` + "\n"))
	if l.file != nil && !l.closed {
		if err := l.file.Close(); l.err == nil {
			l.err = err
		}
	}
	l.closed = true
	return l.err
}
