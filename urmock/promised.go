package urmock

import (
	"errors"
	"sync"

	"github.com/urmock/urmock/ur"
)

// promisedSizes remembers the sizes that hooked queries have returned. If an after hook
// shortens an answer, the caller's second call has a buffer that is too short for the back
// end's answer.
type promisedSizes struct {
	mu    sync.Mutex
	sizes recent[ur.Query, int]
}

func (s *promisedSizes) note(query ur.Query, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sizes.put(query, size)
}

func (s *promisedSizes) allow(query ur.Query, room int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	size, ok := s.sizes.get(query)
	return ok && size <= room
}

// Reconsider lets after hooks answer a query that the back end refused for a short buffer, if
// the buffer has the size that the hooks reported.
func (o owner) Reconsider(params any, err error) bool {
	p, isQuery := params.(ur.QueryParams)
	if !isQuery || !errors.Is(err, ur.ErrInvalidSize) {
		return false
	}
	buffer, size := answerOf(p)
	if !o.mock.promised.allow(p.Query(), len(buffer)) {
		return false
	}
	// The call still fails, unless a hook gives an answer that fits.
	width, _ := p.Query().Property.Width()
	size.SetInt(int64((len(buffer)/width + 1) * width))
	return true
}
