package pruned_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/support/pruned"
)

func TestOnlyStaleEntriesAreDropped(t *testing.T) {
	t.Parallel()
	const puts = 50_000
	var m pruned.Map[int, bool]
	checks := 0
	for key := range puts {
		m.Put(key, key%100 == 0, func(_ int, isLive bool) bool { checks++; return !isLive })
	}
	kept := map[bool]int{}
	for key := range puts {
		if isLive, ok := m.Get(key); ok {
			kept[isLive]++
		}
	}
	assert.Equal(t, puts/100, kept[true])
	assert.Less(t, kept[false], 2000)
	assert.Less(t, checks, 2*puts)
}
