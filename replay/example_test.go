package replay_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urmock/urmock/replay"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func Example() {
	folder := must(os.MkdirTemp("", "replay"))
	defer func() { check(os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "name.jsonl")
	program := func(m *urmock.Mock) { fmt.Println(info.Get(m, open(m).device, info.DeviceName)) }

	// In a test, t is its *testing.T, and each option goes to urmock.New.
	t := &run{}
	t.do(replay.Record(t, path, simulator), program)
	t = &run{}
	t.do(replay.From(t, path), program)
	fmt.Println("failures:", len(t.failures))
	// Output:
	// urmock GPU <nil>
	// urmock GPU <nil>
	// failures: 0
}
