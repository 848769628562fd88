package front

import (
	"errors"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Inquiry is a series of queries that keeps its first failure.
type Inquiry struct {
	API ur.API
	Err error
}

// Ask returns the answer to a query, or zero if the driver has none or the inquiry has failed.
func Ask[H handles.Typed, T any](q *Inquiry, object H, key info.Key[H, T]) (answer T) {
	if q.Err == nil {
		answer, q.Err = info.Get(q.API, object, key)
		if errors.Is(q.Err, ur.ErrUnsupportedEnumeration) {
			q.Err = nil
		}
	}
	return answer
}
