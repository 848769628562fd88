package trace

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/calljson"
)

// Change is a run of records in one trace that the other trace has replaced by a different
// run. One of the two may be empty.
type Change struct {
	Removed, Added []*Record
	// Reason is set under [IgnoreTiming]. It says what differs, and the records are those
	// that it speaks of.
	Reason string
}

// How far [Diff] looks ahead in each trace for a record that both have.
const (
	lookAhead      = 4096
	lookAheadBytes = 8 << 20
)

// Diff yields the changes that turn one trace into another, in bounded memory. It
// misses none, but shows a run of more than 4,096 records that one trace lacks as
// a longer change than it is. How the JSON is spelled does not count.
//
// A truncated trace is compared up to its cut, and its error comes last.
func Diff(before, after Records, options ...DiffOption) iter.Seq2[Change, error] {
	var config diffConfig
	for _, option := range options {
		option(&config)
	}
	if config.ignoreTiming {
		return diffWork(before, after)
	}
	return func(yield func(Change, error) bool) {
		a, b := newCursor(before), newCursor(after)
		defer a.stop()
		defer b.stop()
		for {
			a.skipEqual(b)
			i, j := nextInCommon(a, b)
			if err := cmp.Or(a.fault(), b.fault()); err != nil {
				yield(Change{}, err)
				return
			}
			if i+j == 0 {
				break
			}
			if !yield(Change{Removed: a.take(i), Added: b.take(j)}, nil) {
				return
			}
		}
		if err := errors.Join(a.err, b.err); err != nil {
			yield(Change{}, err)
		}
	}
}

// cursor is a stream with records read ahead.
type cursor struct {
	next  func() (*Record, error, bool)
	stop  func()
	ahead []*entry
	err   error
}

type entry struct {
	*Record
	fingerprint uint64
}

func (e *entry) key() uint64 {
	if e.fingerprint == 0 {
		e.fingerprint = calljson.Fingerprint(gjson.Parse(e.JSON))
	}
	return e.fingerprint
}

func newCursor(records Records) *cursor {
	next, stop := iter.Pull2(records)
	return &cursor{next: next, stop: stop}
}

// fault returns the stream's error, unless the stream is merely truncated.
func (c *cursor) fault() error {
	if errors.Is(c.err, ErrTruncated) {
		return nil
	}
	return c.err
}

// peek returns the record that is i ahead, or nil if there are no more.
func (c *cursor) peek(i int) *entry {
	for len(c.ahead) <= i {
		r, err, ok := c.next()
		if err != nil {
			c.err = err
			c.stop()
		}
		if err != nil || !ok {
			return nil
		}
		c.ahead = append(c.ahead, &entry{Record: r})
	}
	return c.ahead[i]
}

func (c *cursor) take(n int) (taken []*Record) {
	taken = slices.Grow(taken, n)
	for _, e := range c.ahead[:n] {
		taken = append(taken, e.Record)
	}
	c.drop(n)
	return taken
}

func (c *cursor) drop(n int) {
	clear(c.ahead[:n])
	if n == len(c.ahead) {
		c.ahead = c.ahead[:0]
	} else {
		c.ahead = c.ahead[n:]
	}
}

func (c *cursor) skipEqual(other *cursor) {
	for {
		a, b := c.peek(0), other.peek(0)
		if a == nil || b == nil || a.JSON != b.JSON && a.key() != b.key() {
			return
		}
		c.drop(1)
		other.drop(1)
	}
}

// nextInCommon returns how far ahead in each stream the nearest record is that both have. If
// it finds none, it returns how far it looked.
func nextInCommon(a, b *cursor) (i, j int) {
	inA, inB := map[uint64]int{}, map[uint64]int{}
	for size := 0; max(i, j) < lookAhead && size < lookAheadBytes; {
		x, y := a.peek(i), b.peek(j)
		if x == nil && y == nil {
			break
		}
		if x != nil {
			if at, found := inB[x.key()]; found {
				return i, at
			}
			size += noteFirst(inA, x, i)
			i++
		}
		if y != nil {
			if at, found := inA[y.key()]; found {
				return at, j
			}
			size += noteFirst(inB, y, j)
			j++
		}
	}
	return i, j
}

// noteFirst notes where a record is first seen, and returns its size.
func noteFirst(seen map[uint64]int, e *entry, at int) int {
	if _, known := seen[e.key()]; !known {
		seen[e.key()] = at
	}
	return len(e.JSON)
}
