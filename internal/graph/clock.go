package graph

// A chain is a run of one queue's commands, each ordered after the one before.
// Knowing one of them implies knowing all the earlier ones, so a clock needs one
// entry for a chain however long it grows.
type chain struct {
	id uint64
	// tail is the ID of the newest command.
	tail uint64
}

const fanout = 4

// clock maps each chain to the newest of its commands that is known to have
// finished. It is an immutable trie, and nil knows nothing. Clocks share their
// subtrees, so a wide one costs only as much as it differs from its sources.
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

// with returns a clock that also knows a chain up to the command id.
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

// join returns a clock that knows what either knows. It prefers b's nodes, so
// that joining b again is free.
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

// covers reports whether the clock knows that c has finished.
func (k *clock) covers(c *Command) bool { return k.reaches(c.queue, c.chain, c.id) }

// reaches is covers for the command id on one of q's chains. The queue's own
// chain stands for all of its commands.
func (k *clock) reaches(q *Queue, on *chain, id uint64) bool {
	return k.get(on.id) >= id || on != &q.chain && k.get(q.chain.id) >= id
}

// Horizon is what the host had seen finish at some moment.
type Horizon struct {
	clock *clock
	// age orders horizons: a later one knows all that an earlier one does.
	age uint64
}

// Covers reports whether the host had seen c finish.
func (h Horizon) Covers(c *Command) bool { return h.clock.covers(c) }
