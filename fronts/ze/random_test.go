package ze_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// monkey calls entry points with random arguments, which are often what earlier calls gave.
type monkey struct {
	*rand.Rand
	api       *ze.Mock
	known     map[reflect.Type][]reflect.Value
	succeeded *sync.Map
}

func (m *monkey) learn(v reflect.Value) {
	switch _, isHandle := reflect.TypeAssert[fmt.Stringer](v); {
	case v.Kind() == reflect.Slice:
		for _, item := range v.Seq2() {
			m.learn(item)
		}
	case !v.IsZero() && (isHandle || v.Kind() == reflect.Uint64 && v.Type().PkgPath() != ""):
		m.known[v.Type()] = append(slices.Clip(m.known[v.Type()]), v)
	}
}

func (m *monkey) number() uint64 {
	if m.IntN(16) == 0 {
		return []uint64{1 << 31, 1<<32 - 1, 1 << 62, 1 << 63, 1<<64 - 1, m.Uint64()}[m.IntN(6)]
	}
	return []uint64{0, 0, 0, 1, 1, 1, 2, 4, 8}[m.IntN(9)]
}

func (m *monkey) draw(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch known := m.known[t]; {
	case known != nil && m.IntN(16) > 0:
		return known[[]int{0, len(known) - 1, m.IntN(len(known))}[m.IntN(3)]]
	case t == reflect.TypeFor[ur.Ptr]():
		v.Set(reflect.ValueOf([]ur.Ptr{{}, ur.PtrTo(make([]byte, 64)), ur.PtrAt(m.number())}[m.IntN(3)]))
	case known != nil && m.IntN(2) == 0:
		return m.draw(reflect.TypeFor[ze.Fence]()).Convert(t)
	case v.CanUint():
		v.SetUint(m.number())
	case v.CanInt():
		v.SetInt(int64(m.number()))
	case t.Kind() == reflect.Bool:
		v.SetBool(m.IntN(2) == 0)
	case t.Kind() == reflect.String:
		v.SetString([]string{"", "add"}[m.IntN(2)])
	case t.Kind() == reflect.Pointer && m.IntN(16) > 0:
		v.Set(reflect.New(t.Elem()))
		v.Elem().Set(m.draw(t.Elem()))
	case t.Kind() == reflect.Slice:
		for range []int{0, 1, 1, 4, 8}[m.IntN(5)] {
			v.Set(reflect.Append(v, m.draw(t.Elem())))
		}
	case t.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			field.Set(m.draw(field.Type()))
		}
	}
	return v
}

func (m *monkey) play(calls int) {
	api := reflect.TypeFor[ze.API]()
	for range calls {
		method := api.Method(m.IntN(api.NumMethod()))
		if strings.HasSuffix(method.Name, "Destroy") && m.IntN(8) > 0 {
			continue
		}
		var arguments []reflect.Value
		for t := range method.Type.Ins() {
			arguments = append(arguments, m.draw(t))
		}
		results := reflect.ValueOf(m.api).MethodByName(method.Name).Call(arguments)
		if last := len(results) - 1; results[last].IsNil() {
			m.succeeded.Store(method.Name, true)
			for _, result := range results[:last] {
				m.learn(result)
			}
		}
	}
}

// forgiving drops the findings that a monkey causes, and the cleanups that would repeat them.
type forgiving struct{ testing.TB }

func (forgiving) Cleanup(func()) {}

// troop lets monkeys loose on the objects of one mock.
func troop(t *testing.T, seed uint64, monkeys, calls int, succeeded *sync.Map) {
	r := newRig(forgiving{t})
	// What is large and valid takes its time and memory by right.
	urmock.Answer(r.ur, info.DeviceMaxMemAllocSize, 1<<20)
	r.ur.On.EnqueueKernelLaunch.FailWhen(func(p *ur.EnqueueKernelLaunchParams) bool { return slices.Max(p.GlobalWorkSize) > 16 }, ur.ErrOutOfResources)
	list, k, ptr := r.list(), r.kernel(), r.shared(make([]int32, 64)...)
	r.add(list, k, ptr, 1, 0)
	objects := []any{r.driver, r.device, r.context, r.queue, list, r.immediate(ze.CommandQueueDesc{}), k, ptr, r.event(), r.fence(), r.image(0)}
	closed, _ := r.filling()
	r.ok(r.CommandListClose(closed))
	objects = append(objects, closed, r.inOrderImmediate(), r.inOrderList(), r.counterEvent(anyList))
	var all sync.WaitGroup
	for i := range monkeys {
		m := &monkey{rand.New(rand.NewPCG(seed, uint64(i))), r.Mock, map[reflect.Type][]reflect.Value{}, succeeded}
		for _, object := range objects {
			m.learn(reflect.ValueOf(object))
		}
		all.Go(func() { m.play(calls) })
	}
	all.Wait()
	_ = r.ur.Close() // It is full of findings.
}

// The bubble makes each wait that blocks end at once, and a hang a failure.
func TestRandomCallsNeitherPanicNorHang(t *testing.T) {
	t.Parallel()
	var succeeded sync.Map
	for seed := range uint64(12) {
		synctest.Test(t, func(t *testing.T) { troop(t, seed, 1+int(seed%2)*7, 500, &succeeded) })
	}
	var never []string
	for method := range reflect.TypeFor[ze.API]().Methods() {
		// No random number is a whole number of pages.
		needsPages := strings.HasPrefix(method.Name, "VirtualMem") || strings.HasPrefix(method.Name, "PhysicalMem")
		if _, ok := succeeded.Load(method.Name); !ok && !needsPages {
			never = append(never, method.Name)
		}
	}
	assert.Less(t, len(never), reflect.TypeFor[ze.API]().NumMethod()/10, "the arguments are too wild to get past the checks of %v", never)
}
