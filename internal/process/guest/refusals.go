package guest

import (
	"fmt"
	"sync"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// reportRefusals tells the launcher why calls were refused, in case the program fails of that.
// Runtimes pass on little more than the code of an error.
func (p *Process) reportRefusals() {
	var mu sync.Mutex
	var last string
	friend.Of(p.Mock.Sim).WatchRefusals(func(fn ur.Function, code ur.Result, reason string) {
		if client.IsProbe(fn, code) {
			return
		}
		text := fmt.Sprintf("%v failed with %v: %s", fn, code, reason)
		mu.Lock()
		defer mu.Unlock()
		if text != last {
			last = text
			p.launcher.send(wire.Event{Hint: text})
		}
	})
}
