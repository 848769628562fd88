//go:build native && linux

package opencl_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/opencl"
	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/front/backendtest"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// prototype is an entry point as the header declares it.
type prototype struct {
	name, result string
	parameters   []string
}

func prototypes(t *testing.T) (all []prototype) {
	header, err := os.ReadFile("/usr/include/CL/cl_icd.h")
	require.NoError(t, err)
	flat := regexp.MustCompile(`void\s*\(CL_CALLBACK[^)]*\)\s*\([^)]*\)`).ReplaceAllString(string(header), "callback fn")
	// Some parameters have their names in comments.
	flat = strings.NewReplacer("/*", "", "*/", "").Replace(flat)
	for _, found := range regexp.MustCompile(`typedef (\w+ ?\*?)\s*\(\s*CL_API_CALL \*\s*cl_api_(\w+)\)\s*\(([^)]*)\)`).FindAllStringSubmatch(flat, -1) {
		if opencl.Slot(found[2]) >= 0 {
			all = append(all, prototype{found[2], found[1], strings.Split(strings.ReplaceAll(found[3], "const", ""), ",")})
		}
	}
	require.Greater(t, len(all), 100)
	return all
}

// forgiving drops the cleanups that would release what a monkey has.
type forgiving struct{ testing.TB }

func (forgiving) Cleanup(func()) {}

// monkey makes calls with random arguments. Its pointers lead into an arena that ends in
// a page which cannot be touched, so that a wrong size harms nothing else.
type monkey struct {
	*rig
	*rand.Rand
	arena   []byte
	objects map[string][]uintptr
}

func (m *monkey) pick(among ...uintptr) uintptr { return among[m.IntN(len(among))] }

func (m *monkey) number() uintptr {
	switch m.IntN(12) {
	case 0:
		return m.pick(1<<31, 1<<32-1, 1<<32, 1<<62, 1<<63, 1<<64-1, uintptr(m.Uint64()))
	case 1:
		return 1 << m.IntN(12)
	}
	return m.pick(0, 0, 1, 1, 1, 2, 4, 8)
}

func (m *monkey) place(data []byte) uintptr {
	room := m.arena[:max(len(data), 256)]
	m.arena = m.arena[(len(room)+7)&^7:]
	clear(room[copy(room, data):])
	return uintptr(ur.PtrTo(room).Addr())
}

func (m *monkey) words(next func() uintptr) uintptr {
	words := make([]uintptr, 16)
	for i := range words {
		words[i] = next()
	}
	return m.place(ur.Bytes(words))
}

func (m *monkey) object(kind string) uintptr {
	if m.IntN(20) == 0 {
		return m.pick(0, m.context, m.queue, m.place(nil))
	}
	known := m.objects[kind]
	return known[m.pick(0, uintptr(len(known)-1), uintptr(m.IntN(len(known))))]
}

func (m *monkey) argument(parameter string) uintptr {
	kind := strings.Trim(strings.Fields(parameter)[0], "*")
	has := func(text string) bool { return strings.Contains(parameter, text) }
	switch {
	case has("*") && m.IntN(10) == 0, has("wait_list") && m.IntN(8) > 0, has("user_data"):
		return 0
	case has("*"), has("[]"):
		return m.pointer(kind, has)
	case m.objects[kind] != nil:
		return m.object(kind)
	case has("param_name"):
		return 0x900 + m.pick(0, 0x700, 0x780, 0x800, 0x880, 0x980)&^0x7f + uintptr(m.IntN(0x100))
	case has("mode") || has("_type") && kind != "cl_device_type":
		return m.pick(cl.AddressNone, cl.FilterNearest, cl.MemObjectImage2D, cl.BufferCreateTypeRegion, m.number())
	case has("pitch"):
		return m.pick(0, 0, m.number())
	case has("param_value_size"):
		return m.pick(256, 256, m.number())
	}
	return m.number()
}

func (m *monkey) pointer(kind string, has func(string) bool) uintptr {
	text := func() uintptr { return m.place([]byte([]string{"", "scale", "-w", `-D" -I`}[m.IntN(4)])) }
	switch {
	case m.objects[kind] != nil:
		return m.words(func() uintptr { return m.object(kind) })
	case has("**"), has("svm_pointers"):
		return m.words(text)
	case kind == "char":
		return text()
	case has("region") && m.IntN(2) == 0:
		return m.words(func() uintptr { return 1 })
	case has("arg_value"):
		return m.words(func() uintptr { return m.object("cl_mem") })
	case (has("svm") || has("mapped")) && m.IntN(2) == 0:
		return m.object("void *")
	case kind == "cl_image_format":
		return m.place(ur.Bytes([]uint32{cl.R + m.Uint32N(20), cl.SnormInt8 + m.Uint32N(18)}))
	case kind == "cl_image_desc":
		return m.place(ur.Bytes([]uintptr{
			cl.MemObjectImage2D + m.pick(0, 1, 2, 3, 4, 5, 6), m.number(), m.number(), m.number(), m.number(),
			m.pick(0, 0, m.number()), m.pick(0, 0, m.number()), 0, m.pick(0, 0, m.object("cl_mem")),
		}))
	case has("propert"):
		return m.place(ur.Bytes([]uintptr{m.pick(0, cl.ContextPlatform, cl.QueueProperties, cl.SamplerFilterMode, cl.DevicePartitionEqually,
			cl.DevicePartitionByCounts, cl.DevicePartitionByAffinityDomain), m.number(), m.number()}))
	case has("param_value") || has("origin") && m.IntN(2) == 0:
		return m.place(nil)
	}
	return m.words(m.number)
}

// newMonkey returns a monkey that knows no object yet.
func newMonkey(t *testing.T, seed uint64, options ...urmock.Option) *monkey {
	const size, guard = 8 << 20, 1 << 16
	arena, err := syscall.Mmap(-1, 0, size+guard, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, errors.Join(err, syscall.Mprotect(arena[size:], syscall.PROT_NONE)))
	r := &rig{t: forgiving{t}, mock: urmock.Open(append(options, urmock.WithWatchdog(time.Millisecond))...)}
	t.Cleanup(func() {
		_ = r.mock.Close() // It is full of findings.
		assert.Empty(t, r.mock.Claim(finding.Panic))
		r.pinner.Unpin()
		assert.NoError(t, syscall.Munmap(arena))
	})
	// What is large and valid takes its time and memory by right.
	urmock.Answer(r.mock, info.DeviceMaxMemAllocSize, 1<<20)
	r.mock.On.EnqueueKernelLaunch.FailWhen(func(p *ur.EnqueueKernelLaunchParams) bool {
		return slices.ContainsFunc(p.GlobalWorkSize, func(n int) bool { return n > 64 })
	}, ur.ErrOutOfResources)
	return &monkey{r, rand.New(rand.NewPCG(seed, 0)), arena[:size], nil}
}

// furnish makes one object of each kind.
func (m *monkey) furnish() {
	r := m.rig
	r.start()
	kernel, buffer := r.kernel(), r.make("clCreateBuffer", r.context, 0, 1024, 0)
	r.must("clSetKernelArg", kernel, 0, 8, at(r, buffer))
	m.objects = map[string][]uintptr{
		"cl_platform_id": {ask[uintptr](r, "clGetDeviceInfo", r.device, cl.DevicePlatform)},
		"cl_device_id":   {r.device}, "cl_context": {r.context}, "cl_command_queue": {r.queue}, "cl_kernel": {kernel},
		"cl_program": {ask[uintptr](r, "clGetKernelInfo", kernel, cl.KernelProgram)},
		"cl_mem":     {buffer, r.make("clCreateImage3D", r.context, 0, at(r, uint32(cl.RGBA), cl.SnormInt8), 8, 8, 8, 0, 0, 0)},
		"cl_event":   {r.make("clCreateUserEvent", r.context)},
		"cl_sampler": {r.make("clCreateSampler", r.context, 0, cl.AddressNone, cl.FilterNearest)},
		"void *":     {r.Serve(opencl.Slot("clSVMAlloc"), []uintptr{r.context, 0, 64, 0})},
	}
}

// play makes random calls, and notes those that succeed.
func (m *monkey) play(all []prototype, succeeded map[string]bool) {
	for range 2000 {
		p := all[m.IntN(len(all))]
		if strings.HasPrefix(p.name, "clRelease") && m.IntN(8) > 0 {
			continue
		}
		var words []uintptr
		for _, parameter := range p.parameters {
			words = append(words, m.argument(parameter))
		}
		result := m.Serve(opencl.Slot(p.name), words)
		if known := m.objects[p.result]; known != nil && result != 0 && !strings.Contains(p.name, "Address") {
			m.objects[p.result] = append(known, result)
		}
		if (result == 0) == (p.result == "cl_int") {
			succeeded[p.name] = true
		}
	}
}

func TestRandomCallsNeitherPanicNorRunAway(t *testing.T) {
	t.Setenv("PATH", "") // A build from source then fails quickly.
	all, succeeded := prototypes(t), map[string]bool{}
	for seed := range uint64(100) {
		t.Run("", func(t *testing.T) {
			m := newMonkey(t, seed)
			m.furnish()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			m.play(all, succeeded)
			runtime.ReadMemStats(&after)
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(128<<20))
		})
	}
	assert.Greater(t, len(succeeded), 80, "the arguments are too wild to get past the checks")
}

func TestRandomCallsOnOtherBackEndsDoNotPanic(t *testing.T) {
	t.Setenv("PATH", "")
	all := prototypes(t)
	for name, backend := range backendtest.Limited() {
		for seed := range uint64(10) {
			t.Run(name, func(t *testing.T) {
				m := newMonkey(t, seed, backend)
				m.Driver = opencl.New(m.mock, opencl.Config{Call: func(_, _, _, _, _ uintptr) {}})
				platform, device := []uintptr{0}, []uintptr{0}
				// A back end that refuses these leaves the handles null.
				_ = m.call("clGetPlatformIDs", 1, at(m.rig, platform...), 0)
				_ = m.call("clGetDeviceIDs", platform[0], cl.DeviceTypeGPU, 1, at(m.rig, device...), 0)
				context, _ := m.try("clCreateContext", 0, 1, at(m.rig, device...), 0, 0)
				m.objects = map[string][]uintptr{"cl_platform_id": platform, "cl_device_id": device, "cl_context": {context}}
				for _, kind := range []string{"cl_command_queue", "cl_kernel", "cl_program", "cl_mem", "cl_event", "cl_sampler", "void *"} {
					m.objects[kind] = []uintptr{0}
				}
				m.play(all, map[string]bool{})
			})
		}
	}
}
