package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/guest"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// pretender is the script command "guest HABIT...", which does without C what a
// native program does with the library. Each habit is the name of a module too.
type pretender struct {
	habit, mark string
	process     *guest.Process
	device      ur.Device
	context     ur.Context
	queue       ur.Queue
}

func (*pretender) Getenv(name string) string { return os.Getenv(name) }
func (*pretender) Stdout() io.Writer         { return os.Stdout }
func (*pretender) Stderr() io.Writer         { return os.Stderr }
func (*pretender) CanAct(int) bool           { return false }
func (*pretender) IsGo() bool                { return false }
func (*pretender) Modules() []string         { return nil }
func (*pretender) SetLastWords(string)       {}
func (p *pretender) Mark() string            { return p.mark }

// Traps gives none, as Go's own memory cannot be protected.
func (*pretender) Traps() guest.Traps { return nil }

func (*pretender) Dial(address string) (wire.Socket, error) { return net.Dial("unix", address) }

func pretendModules() []string {
	return []string{"liburmock.so", "libc.so.6", "libsycl.so.8", "leak", "careless", "twice", "pend", "launch", "exit", "touch", "main"}
}

func (p *pretender) Stack() (returns []uintptr) {
	for i, module := range pretendModules() {
		if module == "liburmock.so" || module == p.habit || p.habit != "" && module == "libsycl.so.8" {
			returns = append(returns, uintptr(i+1))
		}
	}
	return returns
}

func (*pretender) Locate(address uintptr) finding.Frame {
	return finding.Frame{Module: "/nowhere/" + pretendModules()[address], Address: 0x10}
}

func pretend() {
	p := &pretender{habit: "main"}
	p.process = must(guest.Start(p))
	m := p.process.Mock
	adapter := must(m.AdapterGet())[0]
	p.device = must(m.DeviceGet(must(m.PlatformGet(adapter))[0], ur.DeviceTypeGPU))[0]
	p.context = must(m.ContextCreate([]ur.Device{p.device}, nil))
	p.queue = must(m.QueueCreate(p.context, p.device, nil))
	for _, p.habit = range os.Args[1:] {
		p.act()
	}
	_, _ = m.QueueRelease(p.queue), m.ContextRelease(p.context)
	p.habit = ""
	p.process.Exit()
	if slices.Contains(os.Args, "keep") {
		_ = m.AdapterRelease(adapter) // as a library's late destructor may
	}
}

func (p *pretender) act() {
	m := p.process.Mock
	allocate := func() (ur.Ptr, error) { return m.USMDeviceAlloc(p.context, p.device, nil, 0, 16) }
	switch p.habit {
	case "name":
		fmt.Println(must(info.Get(m, p.device, info.DeviceName)))
	case "leak":
		must(allocate())
	case "keep":
		_ = m.QueueRetain(p.queue)
	case "twice":
		memory := must(allocate())
		_, _ = m.USMFree(p.context, memory), m.USMFree(p.context, memory)
	case "careless":
		first := must(allocate())
		if second, err := allocate(); err == nil {
			_, _ = m.USMFree(p.context, first), m.USMFree(p.context, second)
		}
	case "launch":
		m.Sim.Register(kernel.New("_ZTS4Gemm", func(*kernel.Item, struct{}) { fmt.Println("ran") }))
		program := must(m.ProgramCreateWithIL(p.context, []byte("gemm"), nil))
		_ = m.ProgramBuild(p.context, program, "")
		_ = m.EnqueueKernelLaunch(p.queue, must(m.KernelCreate(program, "_ZTS4Gemm")), nil, []int{1}, nil, nil, nil, nil)
	case "pend":
		_ = m.EnqueueEventsWait(p.queue, nil, nil)
		time.Sleep(time.Hour)
	case "touch":
		p.process.Fault([]uint64{0, must(allocate()).Addr()}, p.Stack())
	case "exit":
		p.process.Exit()
		os.Exit(0)
	case "crash":
		_ = must(os.FindProcess(os.Getpid())).Kill()
		runtime.Goexit()
	default:
		p.mark = strings.TrimPrefix(p.habit, "mark:")
		p.process.Mark(p.mark)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		fmt.Println(err)
		os.Exit(3)
	}
	return value
}
