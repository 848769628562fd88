package replay_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// version1 is the program of testdata/version1.jsonl, which every later urmock must
// replay as it is.
func version1(t *testing.T) func(*urmock.Mock) {
	return func(m *urmock.Mock) {
		s := open(m)
		for _, name := range []string{"buffers", "command buffers", "copies", "host pointers", "mapped host pointers", "mappings", "rectangles", "shared memory"} {
			assert.Equal(t, uint32(42), ways[name](s, 21), name)
		}
		var event ur.Event
		var status ur.ExecutionInfo
		check(m.EnqueueEventsWait(s.queue, nil, &event))
		check(m.EventSetCallback(event, ur.ExecutionInfoSubmitted, func(_ ur.Event, s ur.ExecutionInfo) { status = s }))
		assert.Equal(t, ur.ExecutionInfoSubmitted, status)
	}
}

func TestVersion1StillReplays(t *testing.T) {
	assert.Empty(t, play("testdata/version1.jsonl", version1(t)))
}

func TestDigestsAreThoseOfTheManual(t *testing.T) {
	path := record(t, driverAt(1<<50), func(m *urmock.Mock) {
		s := open(m)
		s.send(append(ur.BytesOf(s.onDevice().Add(8).Addr()), "abc"...))
	})
	sent, pointers := sha256.Sum256([]byte("\xff\xff\xff\xff\xff\xff\xff\xffabc")), sha256.Sum256([]byte("usm#1+8\n"))
	assert.Contains(t, string(must(os.ReadFile(path))), fmt.Sprintf(`"size":11,"sent":"%x","pointers":"%x"`, sent[:8], pointers[:8]))
}
