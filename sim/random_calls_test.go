package sim_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var (
	firstSeed  = flag.Uint64("first-seed", 0, "the first seed of the random calls")
	seedCount  = flag.Uint64("seeds", 1, "how many seeds the random calls try")
	roundCount = flag.Int("rounds", 1, "how often each machine gets all of the random calls")
)

// steering is the machine's own methods that are called among the entry points.
var steering = []string{
	"NewEvent", "CompleteEvent", "FailEvent", "CompleteEventAfter", "Step", "Drain", "Status", "DependsOn", "Snapshot",
	"ReadUSM", "Locate", "AddressOf", "RetainNative", "ReleaseNative",
}

// caller makes random calls. It tries each until it succeeds, so that later ones find
// objects in deep states, and then repeats it with one argument made wild.
type caller struct {
	*arguments
	methods map[string]reflect.Value
	// names has an entry point once for each chance that it has.
	names                    []string
	succeeded, cannotSucceed map[string]bool
	depth                    int
}

func newCaller(r *rig, seed uint64) *caller {
	c := &caller{arguments: newArguments(r, seed), methods: map[string]reflect.Value{}, succeeded: map[string]bool{}, cannotSucceed: map[string]bool{}}
	c.callBack = func() {
		if c.entry == "CommandBufferAppendNativeCommandExp" {
			c.try("CommandBufferGetQueueExt") // It succeeds nowhere else.
		}
		c.step()
	}
	for _, fn := range ur.AllFunctions() {
		name := strings.TrimPrefix(fn.String(), "ur")
		c.methods[name] = reflect.ValueOf(r.Mock).MethodByName(name)
		c.cannotSucceed[name] = !canSucceed(name)
	}
	if r.Sim != nil {
		for _, name := range steering {
			c.methods[name] = reflect.ValueOf(r.Sim).MethodByName(name)
		}
		c.methods["NarrowArg"] = reflect.ValueOf(friend.Of(r.Sim).NarrowArg)
	}
	for _, name := range slices.Sorted(maps.Keys(c.methods)) {
		chances := 3
		if strings.Contains(name, "Release") || strings.Contains(name, "Bindless") || strings.Contains(name, "Finalize") {
			chances = 1
		} else if strings.Contains(name, "Launch") || strings.Contains(name, "SetArg") {
			chances = 9
		}
		c.names = append(c.names, slices.Repeat([]string{name}, chances)...)
	}
	return c
}

// No function has an address.
func canSucceed(name string) bool { return isModelled(name) && name != "ProgramGetFunctionPointer" }

func (c *caller) step() { c.try(pick(c.Rand, c.names...)) }

func (c *caller) try(name string) {
	const maxDepth = 3
	if c.depth == maxDepth {
		return
	}
	c.depth++
	defer func() { c.depth-- }()
	tries := 12
	if c.cannotSucceed[name] {
		tries = 1
	} else if !c.succeeded[name] && !c.isConcurrent {
		tries = 100
	}
	method := c.methods[name]
	args := make([]reflect.Value, method.Type().NumIn())
	for range tries {
		c.prepare(name, method.Type().Out(0))
		for i := range args {
			args[i] = c.value(method.Type().In(i), false)
		}
		if c.call(name, args) == nil {
			break
		}
	}
	if len(args) == 0 {
		return
	}
	for range 1 + c.IntN(2) {
		i := c.IntN(len(args))
		args[i] = c.value(method.Type().In(i), true)
	}
	_ = c.call(name, args)
}

func (c *caller) call(name string, args []reflect.Value) error {
	defer func() {
		if fault := recover(); fault != nil {
			panic(fmt.Sprintf("%s%v: %v", name, args, fault))
		}
	}()
	results := c.methods[name].Call(args)
	err, _ := reflect.TypeAssert[error](results[len(results)-1])
	if err == nil {
		c.succeeded[name] = true
		c.collect(args, results)
	}
	return err
}

func openForRandomCalls(tb testing.TB, options ...urmock.Option) *rig {
	m := urmock.Open(append(options, urmock.WithListener(func(f finding.Finding) {
		assert.NotContains(tb, f.Error(), "%!")
		assert.NotContains(tb, f.Message, "the host wrote", "only commands write here")
	}))...)
	return rigOn(lenient{}, m)
}

// lenient lets a rig's clean-up fail, as the calls may have released its objects.
type lenient struct{}

func (lenient) Errorf(string, ...any) {}
func (lenient) FailNow()              {}

// shade has the kinds of parameter that increment lacks.
var shade = kernel.New("shade", func(it *kernel.Item, args struct {
	Image   kernel.Image[uint32]
	Sampler kernel.Sampler
	Scratch kernel.Local[byte]
},
) {
	args.Scratch.Store(0, 1)
	args.Image.Store(it.GlobalID(0), 0, 0, args.Image.Sample(args.Sampler, 1, 0, 0))
})

func simulated(name string, schedule sim.Schedule) []urmock.Option {
	return []urmock.Option{
		urmock.WithProfile(got(profile.Named(name))), urmock.WithSchedule(schedule),
		urmock.WithKernels(increment, shade, kernel.Declare("declared")), urmock.WithWatchdog(time.Microsecond),
	}
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

// It is not parallel, so that all that is allocated is its own.
func TestRandomCalls(t *testing.T) {
	const mostBytesPerRound = 64 << 20
	succeeded := map[string]bool{}
	seed := *firstSeed << 8
	run := func(name string, options ...urmock.Option) {
		seed++
		t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
			before, r := allocated(), openForRandomCalls(t, options...)
			c := newCaller(r, seed)
			if r.Sim != nil {
				c.succeeded = succeeded
			}
			calls := slices.Repeat(c.names, *roundCount)
			c.Shuffle(len(calls), reflect.Swapper(calls))
			for i, name := range calls {
				c.try(name)
				if r.Sim != nil && i == len(calls)*9/10 && seed%2 == 0 {
					assert.NoError(t, r.Sim.LoseDevice(r.device))
				}
			}
			assert.Error(t, r.Close(), "so many calls must leak")
			assert.Less(t, allocated()-before, uint64(*roundCount*mostBytesPerRound))
		})
	}
	for range *seedCount {
		run("dummy", urmock.WithDummy())
		for _, name := range profile.Names() {
			for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(seed), sim.Chosen(func(ready int) int { return ready - 1 })} {
				run(name+"/"+schedule.String(), simulated(name, schedule)...)
			}
		}
	}
	for _, fn := range ur.AllFunctions() {
		if name := strings.TrimPrefix(fn.String(), "ur"); canSucceed(name) {
			assert.True(t, succeeded[name], "%v never succeeded", fn)
		}
	}
}

// The goroutines share a context, a queue and a program.
func TestRandomCallsFromManyGoroutines(t *testing.T) {
	t.Parallel()
	const goroutines, steps = 16, 150
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		schedule := pick(rand.New(rand.NewPCG(seed, 0)), sim.Late(), sim.Eager(), sim.Random(seed))
		r := openForRandomCalls(t, simulated("multi", schedule)...)
		program := r.programOf([]byte("go"))
		var running sync.WaitGroup
		for _, c := range many(goroutines, func(i int) *caller {
			r.ok(errors.Join(r.AdapterRetain(r.adapter), r.ContextRetain(r.context), r.QueueRetain(r.queue), r.ProgramRetain(program)))
			return newCaller(r, seed*goroutines+uint64(i))
		}) {
			c.isConcurrent, c.callBack = true, func() {}
			c.keep(program)
			running.Go(func() {
				for range steps {
					c.step()
				}
			})
		}
		running.Wait()
		assert.Error(t, r.Close(), "so many calls must leak")
	}
}
