package minisycl

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/ur"
)

// Buffer is an array in a device's memory. It lives until it or its runtime is closed.
type Buffer[T Number] struct {
	storage
	length int
}

// storage is a buffer without its type. Its queue's mutex guards it.
type storage struct {
	queue  *Queue
	memory ur.Ptr
	closed bool
	history
}

// NewBuffer returns a buffer that holds a copy of data, which must not be empty.
func NewBuffer[T Number](q *Queue, data []T) (*Buffer[T], error) {
	b := &Buffer[T]{storage{queue: q}, len(data)}
	if err := q.runtime.do(func() error { return q.upload(&b.storage, ur.Bytes(data)) }); err != nil {
		return nil, fmt.Errorf("minisycl: making a buffer of %d elements: %w", len(data), err)
	}
	return b, nil
}

func (q *Queue) upload(s *storage, data []byte) (err error) {
	s.memory, err = q.allocate(len(data))
	if err != nil {
		return err
	}
	if err := q.api.EnqueueUSMMemcpy(q.handle, true, s.memory, ur.PtrTo(data), len(data), nil, nil); err != nil {
		return errors.Join(err, q.free(s))
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.buffers = append(q.buffers, s)
	return nil
}

// allocate tries twice, as closed buffers keep their memory until the queue drains.
func (q *Queue) allocate(size int) (ur.Ptr, error) {
	memory, err := q.api.USMDeviceAlloc(q.context, q.device.Handle, nil, 0, size)
	if !errors.Is(err, ur.ErrOutOfDeviceMemory) {
		return memory, err
	}
	if err := q.drain(); err != nil {
		return ur.Ptr{}, err
	}
	return q.api.USMDeviceAlloc(q.context, q.device.Handle, nil, 0, size)
}

// free gives back the memory of a buffer that no command is using, if it has any.
func (q *Queue) free(s *storage) error {
	memory, history := s.memory, s.history
	if memory.IsNil() {
		return nil
	}
	s.memory, s.writer, s.readers = ur.Ptr{}, nil, nil
	return errors.Join(q.forget(history.writer...), q.forget(history.readers...), q.api.USMFree(q.context, memory))
}

// Read waits for the kernels that write the buffer, and returns its elements.
func (b *Buffer[T]) Read() ([]T, error) {
	data := make([]T, b.length)
	if err := b.queue.runtime.do(func() error { return b.queue.download(b.Reads(), ur.Bytes(data)) }); err != nil {
		return nil, fmt.Errorf("minisycl: reading a buffer: %w", err)
	}
	return data, nil
}

func (q *Queue) download(from Arg, data []byte) error {
	c := &command{users: 1, destination: ur.PtrTo(data)}
	q.mu.Lock()
	err := q.checkAccess([]Arg{from})
	if err == nil {
		err = q.submit([]Arg{from}, c, func(waitList []ur.Event, event *ur.Event) error {
			return q.api.EnqueueUSMMemcpy(q.handle, false, c.destination, from.buffer.memory, len(data), waitList, event)
		})
	}
	q.mu.Unlock()
	if c.event == 0 {
		return err
	}
	waitErr := q.api.EventWait([]ur.Event{c.event})
	q.mu.Lock()
	defer q.mu.Unlock()
	if waitErr == nil {
		c.destination = ur.Ptr{}
	}
	return errors.Join(err, waitErr, q.forget(c))
}

// Close gives up the buffer without waiting. Its memory is freed when the queue
// next drains.
func (b *Buffer[T]) Close() {
	b.queue.mu.Lock()
	defer b.queue.mu.Unlock()
	b.closed = true
}
