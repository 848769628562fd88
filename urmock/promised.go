package urmock

import (
	"errors"
	"sync"

	"github.com/urmock/urmock/ur"
)

// keptPromises is about how many queries' sizes are remembered.
const keptPromises = 1024

// promisedSizes remembers the sizes that hooked queries gave. If an after hook shortens
// an answer, the caller comes back with a buffer that is too short for the back end.
type promisedSizes struct {
	mu sync.Mutex
	// When recent is full it becomes older.
	recent, older map[ur.Query]int
}

func (s *promisedSizes) note(query ur.Query, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recent == nil || len(s.recent) == keptPromises {
		s.older, s.recent = s.recent, map[ur.Query]int{}
	}
	s.recent[query] = size
}

func (s *promisedSizes) allow(query ur.Query, room int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	size, ok := s.recent[query]
	if !ok {
		size, ok = s.older[query]
	}
	return ok && size <= room
}

// Reconsider lets after hooks answer a query whose buffer has the size that they gave.
func (o owner) Reconsider(params any, err error) bool {
	p, isQuery := params.(ur.QueryParams)
	if !isQuery || !errors.Is(err, ur.ErrInvalidSize) {
		return false
	}
	buffer, size := answerOf(p)
	if !o.promised.allow(p.Query(), len(buffer)) {
		return false
	}
	// The call still fails, unless a hook gives an answer that fits.
	width, _ := p.Query().Property.Width()
	size.SetInt(int64((len(buffer)/width + 1) * width))
	return true
}
