package handles

import (
	"errors"
	"fmt"
)

// The ways in which a value can fail to be a live handle. An [Error] wraps one.
var (
	ErrNull      = errors.New("is the null handle")
	ErrMadeUp    = errors.New("was never handed out")
	ErrWrongKind = errors.New("is of another kind")
	ErrForeign   = errors.New("belongs to another mock")
	ErrReleased  = errors.New("was already released")
)

// Error says why a value is not a live handle of the kind that was wanted.
type Error struct {
	Handle Handle
	Want   Kind
	// Cause is ErrNull, ErrMadeUp, ErrWrongKind, ErrForeign or ErrReleased.
	Cause error
	// Made and Released are known for recently released objects.
	Made, Released Site
}

func (e *Error) Error() string {
	switch {
	case errors.Is(e.Cause, ErrNull):
		return fmt.Sprintf("the %v %v", e.Want, e.Cause)
	case errors.Is(e.Cause, ErrWrongKind), errors.Is(e.Cause, ErrMadeUp):
		return fmt.Sprintf("%v, given as the %v, %v", e.Handle, e.Want, e.Cause)
	}
	return fmt.Sprintf("%v %v", e.Handle, e.Cause)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }
