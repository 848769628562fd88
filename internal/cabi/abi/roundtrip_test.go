package abi

import (
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// loop is a driver whose C side is a server, so that a call crosses in both directions.
type loop struct {
	Server
	// revision is nil for a driver that has each entry point in Go's own form.
	revision  *Revision
	findings  []finding.Finding
	discarded []handles.Handle
	exported  []Callback
}

func newLoop(api ur.API) *loop {
	l := &loop{}
	l.API, l.Handles = api, &cabi.Cells{}
	l.Report = func(f finding.Finding) { l.findings = append(l.findings, f) }
	l.Discard = func(h handles.Handle) { l.discarded = append(l.discarded, h) }
	l.Call = func(fn, a, b, c uintptr) {
		if f := l.exported[fn-1]; []uintptr{a, b, c}[f.Args] == userData {
			f.Func(a, b)
		}
	}
	return l
}

const userData = 0xda7a

func (l *loop) Forms(f ur.Function) ([]Form, error) {
	if l.revision == nil {
		return []Form{Form(f)}, nil
	}
	var forms []Form
	for _, form := range l.revision.Forms() {
		if form.Function() == f {
			forms = append(forms, form)
		}
	}
	return forms, nil
}

func (l *loop) Invoke(form Form, frame []uintptr) ur.Result { return l.serve(form, frame...) }

//go:uintptrescapes
func (l *loop) serve(form Form, frame ...uintptr) ur.Result {
	return l.Serve(form, unsafe.Pointer(&frame[0]))
}

func (*loop) Keep(ur.Ptr) {}

func (l *loop) Export(f Callback) (fn, data uintptr) {
	l.exported = append(l.exported, f)
	return uintptr(len(l.exported)), userData
}

func (l *loop) client() ur.API { return ur.Handler(func(p ur.Params) error { return Call(l, p) }) }

// filler makes values that C can hold. All of its slices have one length, as some share a count.
type filler struct {
	t      *rapid.T
	length int
	depth  int
}

func (f filler) fill(v reflect.Value) {
	switch v.Interface().(type) {
	case ur.Ptr:
		v.Set(reflect.ValueOf(ur.PtrAt(1<<60 + rapid.Uint64Max(1<<40).Draw(f.t, "address"))))
		return
	case []ur.Extension:
		f.fillChain(v.Addr().Interface().(*[]ur.Extension))
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), f.length, f.length))
		}
		for i := range v.Len() {
			f.fill(v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			f.fill(field)
		}
		f.makeConsistent(v.Addr().Interface())
	case reflect.String:
		v.SetString(rapid.StringMatching(`[a-zé ]{0,5}`).Draw(f.t, "text"))
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(f.t, "bool"))
	case reflect.Float32:
		v.SetFloat(float64(rapid.Int16().Draw(f.t, "float")) / 4)
	case reflect.Func:
	case reflect.Int, reflect.Int32:
		v.SetInt(rapid.Int64().Draw(f.t, "int"))
	default:
		v.SetUint(rapid.Uint64Min(1).Draw(f.t, "uint"))
	}
}

func (f filler) fillChain(chain *[]ur.Extension) {
	f.depth++
	if f.depth > 1 {
		return
	}
	for _, e := range rapid.SliceOfN(rapid.SampledFrom(extensions), 0, 3).Draw(f.t, "chain") {
		value := reflect.New(reflect.TypeOf(e).Elem())
		f.fill(value.Elem())
		*chain = append(*chain, value.Interface().(ur.Extension))
	}
}

// makeConsistent leaves a union the one member that its tag selects.
func (f filler) makeConsistent(value any) {
	choose := func(union any) int {
		v := reflect.ValueOf(union).Elem()
		member := rapid.IntRange(0, v.NumField()-1).Draw(f.t, "member")
		for i := range v.NumField() {
			if i != member {
				v.Field(i).SetZero()
			}
		}
		return member
	}
	switch v := value.(type) {
	case *ur.DevicePartitionProperty:
		v.Type = ur.DevicePartitionEqually + ur.DevicePartition(choose(&v.Value))
	case *ur.ProgramMetadata:
		v.Size, v.Type = f.length, []ur.ProgramMetadataType{
			ur.ProgramMetadataTypeUint32, ur.ProgramMetadataTypeUint64, ur.ProgramMetadataTypeString, ur.ProgramMetadataTypeByteArray,
		}[choose(&v.Value)]
	case *ur.KernelLaunchProperty:
		v.ID = []ur.KernelLaunchPropertyID{
			ur.KernelLaunchPropertyIDClusterDimension, ur.KernelLaunchPropertyIDCooperative,
			ur.KernelLaunchPropertyIDWorkGroupMemory, ur.KernelLaunchPropertyIDOpportunisticQueueSerialize,
		}[choose(&v.Value)]
	case *ur.KernelArgProperties:
		v.Size, v.Type = f.length, []ur.KernelArgType{
			ur.KernelArgTypeValue, ur.KernelArgTypePointer, ur.KernelArgTypeMemObj, ur.KernelArgTypeSampler,
		}[choose(&v.Value)]
	case *ur.CommandBufferUpdateKernelLaunchDesc:
		v.NewWorkDim = uint32(f.length)
	}
}

// withoutOutputs returns the parameters as they are when the call begins.
func withoutOutputs(p ur.Params) ur.Params {
	p = callbacks.Clone(p)
	for field, value := range ur.Fields(p) {
		switch {
		case field.Name == "PropValue" && field.Role.IsOutput():
			value.Clear()
		case field.Role.IsOutput():
			reflect.Indirect(value).SetZero()
		}
	}
	return p
}

func TestEveryCallCrossesUnchanged(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for _, f := range rapid.SliceOfN(rapid.SampledFrom(ur.Functions()), 1, 3).Draw(t, "functions") {
			roundTrip(t, f)
		}
	})
	for _, f := range ur.Functions() {
		rapid.Custom(func(t *rapid.T) bool { roundTrip(t, f); return true }).Example(int(f))
	}
}

func roundTrip(t *rapid.T, f ur.Function) {
	want := f.NewParams()
	filler{t: t, length: rapid.IntRange(1, 3).Draw(t, "length")}.fill(reflect.ValueOf(want).Elem())
	for field, value := range ur.Fields(want) {
		if field.Role == ur.RoleCount {
			value.SetZero() // Go always asks a driver for the list.
		}
	}
	if read, ok := want.(interface{ Pending() []byte }); ok {
		clear(read.Pending()) // as in every clone
	}
	if query, ok := want.(ur.QueryParams); ok {
		if _, special := asksForBinaries(want); special {
			return
		}
		size, _ := query.Query().Property.Width()
		fields := reflect.ValueOf(want).Elem()
		fields.FieldByName("PropValue").SetBytes(slices.Repeat([]byte{7}, size))
		fields.FieldByName("PropSize").SetInt(int64(size))
	}
	l := newLoop(ur.Handler(func(p ur.Params) error {
		assert.Equal(t, withoutOutputs(want), p, "the inputs of %v", f)
		for field, value := range ur.Fields(p) {
			switch given := reflect.ValueOf(want).Elem().FieldByName(field.Name); {
			case !field.Role.IsOutput():
			case field.Name == "PropValue":
				reflect.Copy(value, given)
			default:
				reflect.Indirect(value).Set(reflect.Indirect(given))
			}
		}
		return nil
	}))
	got := withoutOutputs(want)
	err := Call(l, got)
	if !assert.NoError(t, err, "%v: %v", f, l.findings) || !assert.Equal(t, want, got, "the outputs of %v", f) {
		t.FailNow()
	}
}

func TestCallbacksCrossBack(t *testing.T) {
	t.Parallel()
	api := newLoop(ur.Handler(func(p ur.Params) error {
		switch p := p.(type) {
		case *ur.AdapterSetLoggerCallbackParams:
			p.LoggerCallback(p.Level, "hello")
		case *ur.EventSetCallbackParams:
			p.Notify(p.Event, p.ExecStatus)
		case *ur.EnqueueNativeCommandExpParams:
			p.NativeEnqueue(p.Queue)
		case *ur.ContextSetExtendedDeleterParams:
			p.Deleter()
		case *ur.CommandBufferAppendNativeCommandExpParams:
			p.NativeCommand()
		}
		return nil
	})).client()

	var got []any
	note := func(values ...any) { got = append(got, values...) }
	require.NoError(t, api.AdapterSetLoggerCallback(1, func(l ur.LoggerLevel, text string) { note(l, text) }, ur.LoggerLevelWarn))
	require.NoError(t, api.EventSetCallback(2, ur.ExecutionInfoRunning, func(e ur.Event, s ur.ExecutionInfo) { note(e, s) }))
	require.NoError(t, api.EnqueueNativeCommandExp(3, func(q ur.Queue) { note(q) }, nil, nil, nil, nil))
	require.NoError(t, api.ContextSetExtendedDeleter(4, func() { note("deleter") }))
	require.NoError(t, api.CommandBufferAppendNativeCommandExp(5, func() { note("command") }, 0, nil, nil))
	assert.Equal(t, []any{ur.LoggerLevelWarn, "hello", ur.Event(2), ur.ExecutionInfoRunning, ur.Queue(3), "deleter", "command"}, got)
}
