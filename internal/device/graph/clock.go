package graph

// A chain is a sequence of one queue's commands, each of which happens after the one before.
// If one has finished, so have all the earlier ones, so a vector clock needs only one entry
// for a chain however long it grows.
type chain struct {
	id uint64
	// tail is the ID of the newest command.
	tail uint64
}

const fanout = 4

// clock is a vector clock: it maps each chain to the newest of its commands that is known to
// have finished. It is an immutable trie, and nil is the empty clock. Clocks share their
// subtrees, so a wide one takes space only where it differs from those it was made from.
type clock struct {
	newest [fanout]uint64
	rest   [fanout]*clock
}

func (k *clock) get(chain uint64) uint64 {
	for ; k != nil; k, chain = k.rest[chain%fanout], chain/fanout-1 {
		if chain < fanout {
			return k.newest[chain]
		}
	}
	return 0
}

// with returns a clock that also covers a chain up to the command id.
func (k *clock) with(chain, id uint64) *clock {
	if k.get(chain) >= id {
		return k
	}
	root := new(clock)
	for node := root; ; chain = chain/fanout - 1 {
		if k != nil {
			*node = *k
		}
		if chain < fanout {
			node.newest[chain] = id
			return root
		}
		branch := &node.rest[chain%fanout]
		k, node = *branch, new(clock)
		*branch = node
	}
}

// join returns a clock that covers what either covers. It reuses b's nodes where it can, so
// that joining b again costs nothing.
func join(a, b *clock) *clock {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	}
	var both clock
	for i := range fanout {
		both.newest[i] = max(a.newest[i], b.newest[i])
		both.rest[i] = join(a.rest[i], b.rest[i])
	}
	switch both {
	case *b:
		return b
	case *a:
		return a
	}
	return new(both)
}

// covers reports whether c has finished according to the clock.
func (k *clock) covers(c *Command) bool { return k.reaches(c.queue, c.chain, c.id) }

// reaches is [clock.covers] for the command id on one of q's chains. An entry for the queue's
// own chain covers all of the queue's earlier commands, on any chain.
func (k *clock) reaches(q *Queue, on *chain, id uint64) bool {
	return k.get(on.id) >= id || on != &q.chain && k.get(q.chain.id) >= id
}

// Horizon is the set of commands that the host had seen finish at some moment.
type Horizon struct {
	clock *clock
	// age orders horizons: a later one covers all that an earlier one does.
	age uint64
}

// Covers reports whether the host had seen c finish.
func (h Horizon) Covers(c *Command) bool { return h.clock.covers(c) }
