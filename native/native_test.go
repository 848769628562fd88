//go:build native

package native_test

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/test/dpcpp"
	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestMain(m *testing.M) { dpcpp.Main(m) }

const programs = "../internal/test/native/testdata"

func compile(t testing.TB, name string) string {
	return dpcpp.Compile(t, filepath.Join(programs, name+".cpp"), "-O2 -g")
}

func habits(t *testing.T, m *urmock.Mock, args ...string) *native.Cmd {
	t.Helper()
	return native.Command(m, compile(t, "habits"), args...)
}

func TestProgramsWorkWithEveryCallHookedAndCountsAgree(t *testing.T) {
	t.Parallel()
	sources, err := filepath.Glob(programs + "/correct/*.cpp")
	require.NoError(t, err)
	require.NotEmpty(t, sources)
	for _, source := range append(sources, programs+"/applications/threaded_particles.cpp", programs+"/applications/image_resize.cpp") {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			spy, plain := testutil.New(t), urmock.New(t)
			for _, m := range []*urmock.Mock{spy.Mock, plain} {
				output, err := native.Command(m, dpcpp.Compile(t, source, "-O2 -g")).Output()
				require.NoError(t, err)
				assert.Contains(t, string(output), "ok ")
			}
			spy.Assert(t).NoLeaks()
			spy.Assert(t).Times(plain.On.EnqueueKernelLaunch.Count(), ur.FunctionEnqueueKernelLaunch)
			assert.Len(t, spy.Calls(), spy.On.All().Count())
		})
	}
}

func TestManyThreadsMeetTheHooksAtOnce(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"ok\n":        {dpcpp.CompileClient(t, programs+"/ur/worker.c"), "32", "10"},
		"320 right\n": {compile(t, "stress"), "threads"},
	} {
		spy := testutil.New(t)
		spy.On.USMFree.Before(func(p *ur.USMFreeParams) error {
			_, err := info.Get(spy.Backend(), p.Context, info.ContextDevices)
			return err
		})
		output, err := native.Command(spy.Mock, args[0], args[1:]...).Output()
		require.NoError(t, err)
		assert.Equal(t, want, string(output))
		spy.Assert(t).Times(320, ur.FunctionUSMFree)
		spy.Assert(t).NoLeaks()
	}
}

func TestNothingIsWrittenAfterAWaitHasFailed(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	m.On.QueueFinish.FailNth(1, ur.ErrDeviceLost)
	output, err := native.Command(m, compile(t, "stress"), "abandon").Output()
	require.NoError(t, err)
	assert.Contains(t, string(output), "ends with 1\n")
}

func TestAHookSeesTheFindingsOfItsCall(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	var found []finding.Finding
	m.On.EventWait.After(func(*ur.EventWaitParams) error {
		found = append(found, m.Claim(finding.OutOfBounds)...)
		return nil
	})
	require.NoError(t, habits(t, m, "overrun").Run())
	assert.Len(t, found, 1)
}

func TestAGateShowsTheProgramsState(t *testing.T) {
	t.Parallel()
	spy := testutil.New(t)
	gate := spy.On.USMFree.Gate()
	cmd := native.Command(spy.Mock, compile(t, "correct/usm_vector_add"))
	require.NoError(t, cmd.Start())
	require.NoError(t, gate.Wait())

	first := spy.Calls(ur.FunctionUSMDeviceAlloc)[0]
	assert.Contains(t, first.String(), "usm#1")
	spy.Assert(t).MemoryEquals(first.Params.(*ur.USMDeviceAllocParams).Mem, []int32{0, 3, 6})
	spy.Assert(t).RefCount(spy.Calls(ur.FunctionQueueCreate)[0].Params.(*ur.QueueCreateParams).Queue, 1)
	assert.ErrorContains(t, habits(t, spy.Mock).Run(), "another program is running")
	late := spy.On.QueueRelease.Record()
	gate.Release()

	require.NoError(t, cmd.Wait())
	require.Len(t, late.Calls(), 1)
	assert.ErrorContains(t, friend.Of(spy).Program().Backend().QueueFinish(late.Calls()[0].Queue), "the process has ended")
}

func TestTheMocksSettingsApply(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithProfile(profile.Integrated()), urmock.WithSchedule(sim.Eager()),
		urmock.WithLevel(urmock.Off, finding.Leak), urmock.WithSkip(func(string) bool { return true }))
	var name string
	m.On.QueueCreate.Before(func(p *ur.QueueCreateParams) (err error) {
		name, err = info.Get(m, p.Device, info.DeviceName)
		return err
	})
	output, err := habits(t, m, "name", "leak", "overrun").Output()
	require.NoError(t, err)
	assert.Equal(t, name+"\n", string(output))

	output, err = habits(t, urmock.New(t, urmock.WithSchedule(sim.Eager())), "name", "spin").Output()
	require.NoError(t, err)
	assert.NotEqual(t, name+"\n", string(output))
}

func TestATraceHoldsNoAddressOfTheProgram(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	var line string
	m.On.ContextCreate.After(func(p *ur.ContextCreateParams) error {
		// A mebibyte from an allocation is other memory in the same arena of the program's heap.
		memory, err := m.USMHostAlloc(p.Context, nil, 0, 8)
		line = trace.NewFormatter(m).Format(&ur.KernelSetArgValueParams{ArgValue: ur.BytesOf(memory.Addr() ^ 1<<20)}, nil)
		return errors.Join(err, m.USMFree(p.Context, memory))
	})
	require.NoError(t, native.Command(m, compile(t, "correct/usm_vector_add")).Run())
	assert.Contains(t, line, "ArgValue: [host]")
}

func TestFindingsAreTheMocks(t *testing.T) {
	t.Parallel()
	m := urmock.Open()
	m.On.USMDeviceAlloc.FailNth(2, ur.ErrOutOfDeviceMemory)
	m.On.USMFree.Record()
	output, err := habits(t, m, "careless", "overrun", "overrun", "immortal").Output()
	require.NoError(t, err)
	assert.Equal(t, "no memory\n", string(output))
	assert.NotEmpty(t, m.Claim(finding.OutOfBounds))
	assert.Len(t, m.Findings(), 1, "the queue that is kept is no leak")
	assert.ErrorContains(t, m.Close(), "habits.cpp:")

	m = urmock.New(t)
	cmd := habits(t, m, "immortal")
	cmd.AllLeaks = true
	require.NoError(t, cmd.Run())
	assert.NotEmpty(t, m.Claim(finding.Leak))
}

func TestALeakNamesTheHookThatSwallowedTheFree(t *testing.T) {
	t.Parallel()
	spy := testutil.New(t)
	spy.On.USMFree.Replace(func(*ur.USMFreeParams) error { return nil })
	require.NoError(t, habits(t, spy.Mock, "careless").Run())
	spy.Assert(t).Finding(finding.Leak, "habits.cpp:", "native_test.go:")
}

func TestACrashKeepsTheCounts(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	var exit *exec.ExitError
	require.ErrorAs(t, habits(t, m, "careless", "abort").Run(), &exit)
	assert.Equal(t, 2, m.On.USMFree.Count())
	_, err := friend.Of(m).Program().Leaks()
	assert.ErrorContains(t, err, "did not return from main")
}

func TestHooksSeeEachProcess(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	m.On.USMFree.Before(func(p *ur.USMFreeParams) error {
		_, err := info.Get(m.Backend(), p.Context, info.ContextDevices)
		assert.NoError(t, err)
		return nil
	})
	require.NoError(t, native.Command(m, "sh", "-c", `"$0" careless fork & "$0" careless; wait`, compile(t, "habits")).Run())
	assert.Len(t, m.Claim(finding.Unsupported), 1, "the forked child")
	assert.Equal(t, 4, m.On.USMFree.Count())
}

func TestATimeoutIsAHang(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	m.Sim.Hold(nil) // The host polls for a store that never comes.
	cmd := habits(t, m, "spin")
	cmd.Timeout = 2 * time.Second
	assert.ErrorIs(t, cmd.Run(), native.ErrTimeout)
	assert.Len(t, m.Claim(finding.Hang), 1)
}

func TestClosingTheMockStopsTheProgram(t *testing.T) {
	t.Parallel()
	m := urmock.Open()
	m.Sim.Hold(nil)
	waiting := make(chan struct{})
	arrive := sync.OnceFunc(func() { close(waiting) })
	m.On.EventWait.Before(func(*ur.EventWaitParams) error {
		arrive()
		return nil
	})
	cmd := habits(t, m, "leak")
	require.NoError(t, cmd.Start())
	<-waiting
	assert.NoError(t, m.Close())
	assert.ErrorIs(t, cmd.Wait(), native.ErrStopped)
	assert.ErrorIs(t, habits(t, m).Run(), urmock.ErrClosed)
}

func TestAHookThatPanicsStopsTheProgram(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	m.On.USMSharedAlloc.After(func(p *ur.USMSharedAllocParams) error {
		ur.Slice[int32](p.Mem, 1)[0] = 1
		return nil
	})
	assert.Error(t, habits(t, m, "spin").Run())
	found := m.Claim(finding.Panic)
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Message, "in another process")
}

func TestACommandIsLikeThoseOfExec(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	cmd := native.Command(m, "sh", "-c", `cat; echo "$WORD"; pwd`)
	cmd.Stdin, cmd.Env, cmd.Dir = bytes.NewBufferString("in\n"), []string{"WORD=env"}, "/"
	output, err := cmd.Output()
	assert.Equal(t, "in\nenv\n/\n", string(output))
	assert.ErrorIs(t, err, native.ErrUnused)
	assert.ErrorContains(t, cmd.Start(), "already")

	_, err = native.Command(m, "sh", "-c", "echo sorry >&2; exit 3").Output()
	assert.EqualError(t, err, "sh: exit status 3\nsorry")
	assert.ErrorContains(t, native.Command(m, "./missing").Start(), "no such file")
}

// BenchmarkCalls times a call of a C program's, at two lengths of run, start-up included.
func BenchmarkCalls(b *testing.B) {
	worker := dpcpp.CompileClient(b, programs+"/ur/worker.c")
	for _, bench := range []struct {
		name string
		hook func(*urmock.Mock)
	}{
		{"unhooked", func(*urmock.Mock) {}},
		{"hooked", func(m *urmock.Mock) { m.On.All().Before(func(ur.Params) error { return nil }) }},
		{"spied on", func(m *urmock.Mock) { testutil.SpyOn(m) }},
	} {
		for _, rounds := range []string{"2000", "20000"} {
			b.Run(bench.name+"/"+rounds, func(b *testing.B) {
				b.ReportAllocs()
				calls := 0
				for b.Loop() {
					m := urmock.Open()
					bench.hook(m)
					require.NoError(b, native.Command(m, worker, "1", rounds).Run())
					calls += m.On.All().Count()
					require.NoError(b, m.Close())
				}
				b.ReportMetric(float64(b.Elapsed())/float64(calls), "ns/call")
			})
		}
	}
}
