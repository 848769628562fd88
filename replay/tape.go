package replay

import (
	"errors"
	"fmt"
	"os"

	"github.com/urmock/urmock/trace"
)

// tape is a recording that is read as it is played, so its length costs no memory.
type tape struct {
	path   string
	file   *os.File
	reader *trace.Reader
	// next is the record to play next. When it is nil, err says why, unless the
	// recording has come to its proper end.
	next *trace.Record
	err  error
}

func openTape(path string) *tape {
	t := &tape{path: path}
	t.file, t.err = os.Open(path)
	if t.err == nil {
		t.reader = trace.NewReader(path, t.file)
		t.advance()
	}
	return t
}

func (t *tape) advance() {
	t.next, t.err = t.reader.Next()
	if t.nextIs(trace.KindCommand) || t.nextIs(trace.KindITT) {
		t.next, t.err = nil, t.at(t.next, errors.New("this is a trace of the simulator, which has no data: make a recording with replay.Record"))
	}
}

func (t *tape) nextIs(kind trace.Kind) bool { return t.next != nil && t.next.Kind == kind }

// take returns the next record if it is of that kind, or else nil.
func (t *tape) take(kind trace.Kind) *trace.Record {
	if !t.nextIs(kind) {
		return nil
	}
	defer t.advance()
	return t.next
}

// takeCall returns the record that is to answer a call.
func (t *tape) takeCall(made *trace.Record) (*trace.Record, error) {
	switch {
	case t.nextIs(trace.KindCall):
		return t.take(trace.KindCall), nil
	case t.next != nil:
		return nil, t.at(t.next, errors.New("want a call"))
	case t.err != nil:
		return nil, fmt.Errorf("%w\n+ %v", t.err, made)
	}
	return nil, fmt.Errorf("%s: the recording ended, but the program goes on\n+ %v", t.path, made)
}

// close returns an error unless the whole recording was played.
func (t *tape) close() error {
	_ = t.file.Close() // It was only read, if it was opened at all.
	if t.next != nil {
		t.next, t.err = nil, t.at(t.next, fmt.Errorf("the program ended, but the recording goes on\n- %v", t.next))
	}
	return t.err
}

// at adds a record's place to err.
func (t *tape) at(r *trace.Record, err error) error {
	return fmt.Errorf("%s:%d: %w", t.path, r.Line, err)
}
