package ze

import (
	"cmp"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// endless is the shortest timeout, about two years, that counts as [Forever]. The virtual
// clock would overflow if programs could advance it by that much.
const endless = 1 << 56

// signal is a UR event that the front keeps alive with a hold. The zero signal is no event.
type signal struct{ object *handles.Object }

// keep turns the caller's reference to an event into a signal.
func (b *backend) keep(event ur.Event) (signal, error) {
	o, err := hold(b, event)
	return signal{o}, err
}

// record calls enqueue, and returns the signal of its command.
func (b *backend) record(enqueue func(*ur.Event) error) (signal, error) {
	var event ur.Event
	if err := enqueue(&event); err != nil {
		return signal{}, err
	}
	return b.keep(event)
}

func (s signal) exists() bool    { return s.object != nil }
func (s signal) event() ur.Event { return ur.Event(s.object.Handle()) }

// share returns s for one more owner, who must drop it.
func (s signal) share() signal {
	if !s.exists() || !s.object.Hold() {
		return signal{}
	}
	return s
}

func (s signal) drop() {
	if s.exists() {
		s.object.Unhold()
	}
}

// await waits for a signal by Level Zero's rules for a timeout.
func (b *backend) await(s signal, timeout uint64) error {
	switch {
	case timeout == 0:
		return b.poll(s)
	case timeout < endless:
		expired, err := b.ur.EventAdvanceExt(s.event(), timeout)
		if expired || err != nil {
			return cmp.Or[error](err, NotReady)
		}
	}
	return b.ur.EventWait([]ur.Event{s.event()})
}

func (b *backend) poll(s signal) error {
	status, err := info.Get(b.ur, s.event(), info.EventCommandExecutionStatus)
	switch {
	case err != nil || status == ur.EventStatusComplete:
		return err
	case status == ur.EventStatusError:
		return ErrDeviceLost
	}
	return NotReady
}
