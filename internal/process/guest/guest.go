// Package guest is the part of urmock that lives inside a native program: the
// process's one mock, and its line to the launcher, which owns the verdict.
//
// It holds no cgo. What needs C, liburmock passes in as a [Host].
package guest

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/bridge"
	"github.com/urmock/urmock/internal/process/suppress"
	"github.com/urmock/urmock/internal/process/symbols"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/smallheap"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/urmock"
)

// Host is what the guest needs from the C side of its process.
type Host interface {
	// Getenv is C's getenv. Go's misses what the program set before it loaded the library.
	Getenv(name string) string
	// Stdout and Stderr return C's streams, which keeps the order with what the program prints.
	Stdout() io.Writer
	Stderr() io.Writer
	// Stack returns the return addresses, innermost first, of this thread's call
	// into the library. They last until that call ends, and are nil on a thread that the
	// library started.
	Stack() []uintptr
	// Locate returns the module that holds an address, and the address within it.
	Locate(address uintptr) finding.Frame
	// Modules returns the paths of the program and its libraries.
	Modules() []string
	// Mark returns the program's current mark, such as the name of a test.
	Mark() string
	// CanAct is as in [client.Caller].
	CanAct(blocked int) bool
	// IsGo reports whether the program is written in Go, and so runs no exit handler.
	IsGo() bool
	// SetLastWords sets what is written to standard error if the process aborts or crashes.
	SetLastWords(text string)
	// Traps returns the process's traps on memory.
	Traps() Traps
	// Dial connects to the launcher's Unix socket. The connection must outlast the program's
	// closing of descriptors, and must not pass to a forked child.
	Dial(address string) (wire.Socket, error)
}

// Process is a native process on the simulated machine.
type Process struct {
	// Mock answers every call that the process makes, and takes its findings.
	Mock *urmock.Mock
	// Machine is the profile as it was before any GPU was hidden from the mock.
	Machine *profile.Profile

	host     Host
	launcher launcher
	setup    wire.Setup
	journal  journal
	// console is the launcher if there is none, and takes the findings once dying is set.
	console console
	dying   atomic.Bool
	// symbols and suppressions are for the reports that are written in this process.
	symbols      symbols.Resolver
	suppressions []suppress.Rule
	// settleOnce guards [Process.SettleFailedWaits].
	settleOnce sync.Once
	// trace is nil unless the setup asks for one.
	trace *trace.Writer
	// test is nil unless a Go test has started the program.
	test *bridge.Program
	// debugging is nil unless the setup asks for a debugger.
	debugging *debugging
	// lastRefusal keeps a loop from sending one reason again and again.
	lastRefusal atomic.Pointer[string]
	// erased has the launcher's answer for a [launcherDisplay].
	erased chan struct{}
	// marked is set once the program has set a mark.
	marked atomic.Bool
	// earlyTest is nil unless the process began a test when it started, and nobody has asked for that.
	earlyTest atomic.Pointer[Test]

	sycl *runtimes.SYCL
	// Dummy is the back end that [Process.UseDummy] switches to.
	Dummy     *dummy.Backend
	imitation imitation
	// frees maps the hash of a stack, under seed, to a [free].
	frees sync.Map
	seed  maphash.Seed
	// stacks has recent stacks, by their hash.
	stacks [256]atomic.Pointer[stack]

	mu      sync.Mutex
	skipped map[string]bool

	testsMu sync.Mutex
	// tests has the program's own tests that are running, outermost first.
	tests []*Test
	// hasTests is set once one has begun.
	hasTests bool
	// judged has the objects that a test has taken for leaks.
	judged map[*handles.Object]bool
}

// Start sets up the process's mock, as the launcher says or, if there is none, as
// the environment does. Call it once, at the first call that needs it.
func Start(host Host) (*Process, error) {
	// More room would cost more in fresh pages than it saves in collections.
	smallheap.Allow(16 << 20)
	p := &Process{host: host, seed: maphash.MakeSeed(), skipped: map[string]bool{}}
	p.console.process, p.judged = p, map[*handles.Object]bool{}
	var err error
	if address := host.Getenv(wire.LauncherVariable); address != "" {
		p.launcher, p.setup, err = connect(host, address)
	} else {
		p.launcher = &p.console
		p.setup, err = setupFromEnvironment(host)
	}
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.readSuppressions(), p.open()); err != nil {
		p.launcher.send(wire.Event{Failure: err.Error()})
		return nil, err
	}
	p.bridgeToTest()
	p.launcher.serve(p)
	return p, p.joinTest()
}

// Fail says that the library cannot serve the program. Under a launcher, the run fails.
func (p *Process) Fail(err error) {
	if _, alone := p.launcher.(*console); alone {
		_, _ = fmt.Fprintln(p.host.Stderr(), "liburmock:", err)
	}
	p.launcher.send(wire.Event{Failure: err.Error()})
}

// pending says what the device has yet to do.
func (p *Process) pending() *wire.Pending {
	const listed = 10
	count, oldest := friend.Of(p.Mock.Sim).Pending(listed)
	return &wire.Pending{Count: count, Oldest: oldest}
}
