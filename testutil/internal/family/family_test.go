package family

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMembersAreDescendantsOnly(t *testing.T) {
	var (
		f    Family
		lock sync.Mutex
	)
	release := make(chan struct{})
	defer close(release)
	lock.Lock()
	defer lock.Unlock()
	births := Births()
	go func() { <-release }()
	go func() {
		f.Join(Self())
		go func() {
			lock.Lock()
			defer lock.Unlock()
		}()
		<-release
	}()

	var members []Goroutine
	require.Eventually(t, func() bool {
		members = f.Members()
		return len(members) > 1 && members[0].Blocked() && members[1].Blocked()
	}, time.Minute, time.Millisecond)
	require.Len(t, members, 2)
	assert.Equal(t, []string{"chan receive", "sync.Mutex.Lock"}, []string{members[0].State, members[1].State})
	assert.Contains(t, members[0].Frames()[0].File, "family_test.go")
	assert.GreaterOrEqual(t, Births(), births+3)
}

func FuzzParse(f *testing.F) {
	f.Add("goroutine 7 [select, 2 minutes]:\nmain.f(0x1)\n\tC:/a b/x.go:12 +0x1d\ncreated by main.g in goroutine 1\n\t/x.go:3 +0x2")
	f.Fuzz(func(t *testing.T, text string) {
		g := parse(text)
		assert.Contains(t, text, g.State)
		for _, frame := range g.Frames() {
			assert.Contains(t, text, frame.File)
		}
	})
}
