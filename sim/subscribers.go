package sim

import (
	"slices"
	"sync"
	"sync/atomic"
)

// subscribers is a list that is read without a lock. The zero value is empty.
type subscribers[T any] struct {
	mu   sync.Mutex
	list atomic.Pointer[[]*T]
}

// all returns the subscribers, oldest first.
func (s *subscribers[T]) all() []*T {
	if list := s.list.Load(); list != nil {
		return *list
	}
	return nil
}

// add appends a subscriber, and returns the function that removes it.
func (s *subscribers[T]) add(subscriber T) (remove func()) {
	s.edit(func(list []*T) []*T { return append(list, &subscriber) })
	return func() {
		s.edit(func(list []*T) []*T {
			return slices.DeleteFunc(list, func(other *T) bool { return other == &subscriber })
		})
	}
}

func (s *subscribers[T]) edit(change func([]*T) []*T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list.Store(new(change(slices.Clone(s.all()))))
}
