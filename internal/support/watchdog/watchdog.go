// Package watchdog times blocked calls, the mock's one use of the wall clock.
package watchdog

import "time"

// Default is how long a call may block before it counts as a deadlock.
const Default = 10 * time.Second

// In a testing/synctest bubble, time starts at bubbleEpoch and jumps ahead
// whenever every goroutine is blocked. A limit longer than any sleep of the
// test's own therefore fires at once, and only when nothing else can happen.
const (
	bubbleEpoch = 2000
	bubbleLimit = 365 * 24 * time.Hour
	// bubbleYears leaves room for several such limits to have passed.
	bubbleYears = 20
)

// Start returns a timer that fires when a call that blocks now has blocked for
// too long. A limit of zero means Default.
func Start(limit time.Duration) *time.Timer { return time.NewTimer(Limit(limit)) }

// Limit returns how long a timer from Start runs.
func Limit(limit time.Duration) time.Duration {
	switch {
	case limit != 0:
		return limit
	case InBubble():
		return bubbleLimit
	}
	return Default
}

// InBubble reports whether its caller runs under testing/synctest.
func InBubble() bool { return time.Now().Year() < bubbleEpoch+bubbleYears }
