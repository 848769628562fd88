package minisycl

import (
	"errors"
	"slices"

	"github.com/urmock/urmock/ur"
)

// ErrOtherQueue is returned for a kernel or a buffer that another queue made.
var ErrOtherQueue = errors.New("minisycl: made by another queue")

// Number is an element of a buffer, or a kernel's scalar argument.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Arg is a kernel's argument: a [Value], or an accessor of a [Buffer].
type Arg struct {
	value  []byte
	buffer *storage
	writes bool
}

// Value returns a scalar argument.
func Value[T Number](v T) Arg { return Arg{value: ur.BytesOf(v)} }

// Reads returns an accessor for a kernel that only reads the buffer. The kernel
// runs after the last one that wrote it.
func (b *Buffer[T]) Reads() Arg { return Arg{buffer: &b.storage} }

// Writes returns an accessor for a kernel that may also write the buffer. The
// kernel runs after all that have used it.
func (b *Buffer[T]) Writes() Arg { return Arg{buffer: &b.storage, writes: true} }

// command is something that was submitted. Its event is released when it has no
// users left.
type command struct {
	event ur.Event
	users int
	// destination keeps alive the host memory that the device is to write.
	destination ur.Ptr
}

// history is the commands that the next use of a buffer may have to wait for.
type history struct {
	// writer holds the last command that wrote the buffer, if there is one.
	writer  []*command
	readers []*command
}

// maxReaders bounds a history: a reader beyond it is ordered like a writer.
const maxReaders = 64

func (a Arg) isExclusive() bool { return a.writes || len(a.buffer.readers) >= maxReaders }

func (q *Queue) checkAccess(args []Arg) error {
	for _, arg := range args {
		switch {
		case arg.buffer == nil:
		case arg.buffer.queue != q:
			return ErrOtherQueue
		case arg.buffer.closed:
			return ErrClosed
		}
	}
	return nil
}

// submit enqueues c behind the commands that its accessors conflict with.
func (q *Queue) submit(args []Arg, c *command, enqueue func(waitList []ur.Event, event *ur.Event) error) error {
	accessors := mergeAccessors(args)
	var waitList []ur.Event
	for _, a := range accessors {
		for _, earlier := range a.conflicts() {
			if !slices.Contains(waitList, earlier.event) {
				waitList = append(waitList, earlier.event)
			}
		}
	}
	if err := enqueue(waitList, &c.event); err != nil {
		return err
	}
	c.users += len(accessors) + 1
	done := []*command{c}
	for _, a := range accessors {
		if a.isExclusive() {
			done = append(done, a.conflicts()...)
			a.buffer.history = history{writer: []*command{c}}
		} else {
			a.buffer.readers = append(a.buffer.readers, c)
		}
	}
	return q.forget(done...)
}

// mergeAccessors returns one accessor for each buffer among args.
func mergeAccessors(args []Arg) (accessors []Arg) {
	for _, arg := range args {
		if i := slices.IndexFunc(accessors, func(a Arg) bool { return a.buffer == arg.buffer }); i >= 0 {
			accessors[i].writes = accessors[i].writes || arg.writes
		} else if arg.buffer != nil {
			accessors = append(accessors, arg)
		}
	}
	return accessors
}

func (a Arg) conflicts() []*command {
	if a.isExclusive() {
		return slices.Concat(a.buffer.writer, a.buffer.readers)
	}
	return a.buffer.writer
}

// forget takes one user from each of the commands.
func (q *Queue) forget(commands ...*command) (err error) {
	for _, c := range commands {
		c.users--
		if c.users == 0 {
			err = errors.Join(err, q.api.EventRelease(c.event))
		}
	}
	return err
}
