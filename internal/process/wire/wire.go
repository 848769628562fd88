// Package wire is what a launcher and the native processes that it started say to
// each other over a Unix socket, one connection for each process.
//
// A process sends [Hello] and gets [Setup]. From then on it sends an [Event] for
// each thing as it happens, so a crash loses nothing, and takes a [Request] at any time.
package wire

import (
	"slices"
	"strings"
	"time"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/urmock"
)

// Version changes whenever a message does.
const Version = 18

// The environment variables that a launcher sets.
const (
	// LauncherVariable holds the socket's address, a space, and the secret for [Hello].
	LauncherVariable = "URMOCK_LAUNCHER"
	// LibraryVariable holds the path of liburmock.so.
	LibraryVariable = "URMOCK_LIBRARY"
)

// TestVariable is set by a test framework that does not want to load the library before a test
// does. It holds the ID of the framework's process, a space, and the name of the running test.
const TestVariable = "URMOCK_TEST"

// MarkModule is the module of a stack's last frame if the program had set a mark,
// which is then that frame's function.
const MarkModule = "[mark]"

// Hello introduces a process. Its form is fixed, so that any two versions can tell
// that they differ.
type Hello struct {
	Version int
	// Release is the library's version of urmock.
	Release string
	// Secret keeps out other users, who can see the socket's address.
	Secret string
	PID    int
	// Program is the path of the executable.
	Program string
	// Forked says that the process is a forked child whose call was refused. It sends only
	// Secret and PID beside this, from C, and then waits for the launcher to hang up.
	Forked bool `json:",omitzero"`
	// Scout says that the process is about to start a UR loader. It too sends only Secret and
	// PID beside this, and then its [Surroundings].
	Scout bool `json:",omitzero"`
}

// Setup tells a process how to set up its mock.
type Setup struct {
	// Profile is in YAML. Empty means the default.
	Profile  string
	Schedule string
	// Dummy puts the dummy back end in the simulator's place.
	Dummy bool
	// ForceGPU, unless nil, is the index of the one GPU to show.
	ForceGPU *int
	// Faults are as "urUSMDeviceAlloc:2:OUT_OF_RESOURCES".
	Faults []string
	// SkipKernels are patterns of package glob.
	SkipKernels []string
	// AllLeaks reports all objects that are left at exit, and not only memory.
	AllLeaks bool
	// Levels and Suppressions, as lines of a file, are the launcher's. They apply to the
	// program's own tests too.
	Levels       map[finding.Kind]urmock.Level
	Suppressions []string
	// Trace is the path of a file to write a trace to.
	Trace string
	// Ledger, unless empty, is the path of a file to keep the counts of kernels in. See package tally.
	Ledger string
	// ListCalls asks for an event for each call.
	ListCalls bool
	// Board is set by a Go test whose hooks apply. See package bridge.
	Board string
	// Watchdog and StepBudget are the simulator's.
	Watchdog   time.Duration
	StepBudget uint64
	// WatchAll lifts the bound on the cost of watching the host.
	WatchAll bool
	// Heartbeat, unless zero, is how often to send [Event.Progress] while there is any.
	Heartbeat time.Duration
	// ShowLaunches asks for [Event.Show] during long launches.
	ShowLaunches bool
	// Debug asks for a debugger, which stops at the first launch.
	Debug bool
	// Capture, unless nil, asks for [Event.Capture] about a launch.
	Capture *capture.Choice
}

// Leaks reports whether an object of a kind must be released by exit.
func (s *Setup) Leaks(kind handles.Kind) bool {
	return s.AllLeaks || slices.Contains(misuse.MemoryKinds(), kind)
}

// SetProfile sets the machine to simulate. Nil means the default.
func (s *Setup) SetProfile(machine *profile.Profile) error {
	if machine == nil {
		return nil
	}
	var text strings.Builder
	err := machine.Write(&text)
	s.Profile = text.String()
	return err
}

// Event is news from a process. One field is set.
type Event struct {
	Finding  *finding.Finding `json:",omitzero"`
	Call     *Call            `json:",omitzero"`
	Injected *Injected        `json:",omitzero"`
	// Unclaimed has the findings that the program's own tests hold now. They count if the
	// process ends before it sends another list.
	Unclaimed *[]finding.Finding `json:",omitzero"`
	// Skipped is a kernel that was launched for the first time, and will not run.
	Skipped string `json:",omitzero"`
	// UsedSkip is a pattern of the setup that has matched a kernel.
	UsedSkip string   `json:",omitzero"`
	Variant  *Variant `json:",omitzero"`
	// Hint explains an error, in case the program fails of it.
	Hint string `json:",omitzero"`
	// Unbuilt has the calls for which the SYCL runtime has so far built no kernel.
	Unbuilt *[]runtimes.Unbuilt `json:",omitzero"`
	// Unwatched is sent once for each gap in the watch on the program's own accesses.
	Unwatched hostwatch.Gap `json:",omitzero"`
	// Failure says why the library cannot do what the setup asks.
	Failure string   `json:",omitzero"`
	Pending *Pending `json:",omitzero"`
	Exit    *Exit    `json:",omitzero"`
	// Bridge is a message of package bridge.
	Bridge  []byte   `json:"-"`
	Holding *Holding `json:",omitzero"`
	// Progress says that the device has done work since the last heartbeat.
	Progress bool `json:",omitzero"`
	// Show asks for a launch to be displayed, and Erase for that to end.
	Show  *launch.Progress `json:",omitzero"`
	Erase bool             `json:",omitzero"`
	// Capture is about the launch that the setup has chosen.
	Capture *capture.News `json:",omitzero"`
	// Debug is from the debugger.
	Debug *DebugEvent `json:",omitzero"`
	// Mark is what the program has just given to urmock_mark.
	Mark *string `json:",omitzero"`
	// Crash is where a process with faults to inject met a memory fault outside the runtime.
	Crash *finding.Frame `json:",omitzero"`
}

// Holding is sent by a process that will run no exit handler, as each object that
// could leak is made and released.
type Holding struct {
	Object string
	// Leak is the finding if it is never released. It is nil when it is.
	Leak *finding.Finding `json:",omitzero"`
}

// Call is a call that has returned.
type Call struct {
	ImpliedBy uint32 `json:",omitzero"`
	Function  uint32
	Failed    bool
}

// Injected is a fault of the setup that has just failed a call.
type Injected struct {
	// Note has the fault for its text, and the call's stack.
	finding.Note

	// BySYCL reports whether the SYCL runtime made the call.
	BySYCL bool
}

// Variant is the first call to an entry point that does the job of a fault's.
type Variant struct{ Fault, Called string }

// Pending answers [Request.Stop].
type Pending struct {
	// Count is the number of unfinished commands, and Oldest describes the first few.
	Count  int
	Oldest []finding.Note
}

// Exit is a process's last event, unless it crashes or calls _exit.
type Exit struct {
	// Repeats has the final count for each finding that was sent, in order.
	Repeats []int
	// Unjudged counts what would have leaked, had the program not called exit with
	// the objects of its callers still alive.
	Unjudged int
	// Leaks are the findings about those.
	Leaks []finding.Finding
	// Callers are the modules of exit's callers, and Loaded all but the system's and the runtime's.
	Callers, Loaded []string
	// Frees then has one for each stack that freed USM.
	Frees []Free
	// Unawaited describes commands that wrote host memory and that the program did not wait for.
	Unawaited []finding.Note
	// OnlyMarked says that the process set marks and made no call.
	OnlyMarked bool
	// Annotations counts the ITT events of each kind.
	Annotations map[string]int
}

// Free is the stack of a call that freed USM, and that of the call that had allocated it.
type Free struct{ At, Made []finding.Frame }

// Request is what a launcher asks of a process.
type Request struct {
	// Stop has it send [Pending] and then kill itself.
	Stop bool `json:",omitzero"`
	// Erased answers [Event.Erase].
	Erased bool `json:",omitzero"`
	// Debug is for the debugger.
	Debug *DebugRequest `json:",omitzero"`
	// Bridge is a message of package bridge.
	Bridge []byte `json:"-"`
}
