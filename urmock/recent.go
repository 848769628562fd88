package urmock

// recent is a map that forgets its older entries. The zero value is ready to use.
type recent[K comparable, V any] struct {
	// When newer is full it becomes older.
	newer, older map[K]V
}

// keptRecent is the least number of entries that are remembered.
const keptRecent = 4096

func (r *recent[K, V]) get(key K) (V, bool) {
	value, ok := r.newer[key]
	if !ok {
		value, ok = r.older[key]
	}
	return value, ok
}

func (r *recent[K, V]) put(key K, value V) {
	if r.newer == nil || len(r.newer) == keptRecent {
		r.older, r.newer = r.newer, map[K]V{}
	}
	r.newer[key] = value
}
