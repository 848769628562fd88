// Package pruned keeps facts about objects in flat memory, without being told when
// an object dies.
package pruned

import (
	"iter"
	"maps"
)

// minSize is how many entries are added between two prunings, at the least.
const minSize = 1024

// Map is a map that drops its stale entries as it grows. The zero Map is ready to
// use. It is not safe for concurrent use.
type Map[K comparable, V any] struct {
	entries map[K]V
	// pruneAt doubles with the entries that stay, so a Put takes constant time on average.
	pruneAt int
}

// Get returns the value of key, which may be stale.
func (m *Map[K, V]) Get(key K) (V, bool) {
	value, ok := m.entries[key]
	return value, ok
}

// All yields the entries in no fixed order, stale ones too.
func (m *Map[K, V]) All() iter.Seq2[K, V] { return maps.All(m.entries) }

// Take removes a key, and returns the value that it had.
func (m *Map[K, V]) Take(key K) V {
	value := m.entries[key]
	delete(m.entries, key)
	return value
}

// Put sets the value of key. It may first drop the entries for which isStale holds.
func (m *Map[K, V]) Put(key K, value V, isStale func(K, V) bool) {
	if m.entries == nil {
		m.entries = map[K]V{}
	}
	if len(m.entries) >= m.pruneAt {
		maps.DeleteFunc(m.entries, isStale)
		m.pruneAt = 2*len(m.entries) + minSize
	}
	m.entries[key] = value
}
