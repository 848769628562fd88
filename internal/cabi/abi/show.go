package abi

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// This file shows a call that is in progress in Go to a hook that is written in C.
//
// A hook takes a *_params_t, which is one pointer to each argument, and so points into a
// frame. If C made the call, that is the caller's own frame. If a front did, it is made from
// the Go parameters. Either way, what the hook changes is read back into those.

// Phase is when a hook runs, which decides what it may change.
type Phase uint8

// The phases.
const (
	Before  Phase = iota // may change the inputs
	Replace              // may write the outputs, or change the inputs and hand the call on
	After                // may change the outputs
)

// Hook is a function in C.
type Hook interface {
	// Run takes the address of a *_params_t, which is zero for an entry point that C does not
	// have. It returns nil if the hook has returned success.
	Run(f ur.Function, params uintptr) error
}

// showing is one call as one hook sees it.
type showing struct {
	codec   cabi.Codec
	preview cabi.Preview
	frame   Frame
	c       frame
	params  [Words]word
}

var showings = sync.Pool{New: func() any { return new(showing) }}

// Show runs a hook on a call, and returns the hook's error. Call it under [cabi.Guard].
func (s *Server) Show(hook Hook, shape Shape, phase Phase, p ur.Params, origin Origin) error {
	f := p.Function()
	frame := origin.frameFor(f, shape)
	if frame.Words == nil {
		frame.Form = s.formFor(f, shape)
	}
	if frame.Form == 0 {
		return hook.Run(f, 0)
	}
	if query, ok := p.(*ur.ProgramGetInfoParams); ok {
		return s.showProgramQuery(hook, phase, query, frame.Form)
	}
	if frame.Form.Function() == f {
		return s.show(hook, phase, f, p, frame)
	}
	twin := frame.Form.Function().NewParams()
	copyCommonFields(twin, p)
	err := s.show(hook, phase, f, twin, frame)
	copyCommonFields(p, twin)
	return err
}

// copyCommonFields copies between the parameters of two entry points that have one name in C.
func copyCommonFields(to, from ur.Params) {
	for field, value := range ur.Fields(from) {
		if same := reflect.ValueOf(to).Elem().FieldByName(field.Name); same.IsValid() && same.Type() == value.Type() {
			same.Set(value)
		}
	}
}

// show runs a hook on f with a frame for p, which it makes if that has no words yet.
func (s *Server) show(hook Hook, phase Phase, f ur.Function, p ur.Params, frame Frame) error {
	v := showings.Get().(*showing)
	s.open(v, p, frame)
	err := v.codec.Err
	if err == nil {
		err = s.run(v, hook, phase, f, p)
	}
	v.codec, v.frame, v.c = cabi.Codec{}, Frame{}, nil
	showings.Put(v)
	return err
}

func (s *Server) open(v *showing, p ur.Params, frame Frame) {
	x, isCallers := &v.codec, frame.Words != nil
	x.Peer, x.Preview = hookPeer{s}, &v.preview
	if !isCallers {
		frame.Words = make([]word, frame.Form.Words())
	}
	v.frame, v.c = frame, frame.at()
	if isCallers {
		return
	}
	x.Calling = true
	v.c.convert(x, p)
	// A hook for an older revision sees as much of the call as its form can hold.
	if errors.Is(x.Err, errNotInForm) {
		x.Err = nil
	}
}

func (s *Server) run(v *showing, hook Hook, phase Phase, f ur.Function, p ur.Params) error {
	var inputs inputsBefore
	if phase != After {
		inputs.note(s, v.frame)
	}
	if phase != Before {
		v.writeOutputs(p)
	}
	err := hook.Run(f, v.frame.point(&v.params))
	if phase == After || phase == Replace && err == nil {
		// After a failure too, because a query's handles are converted where they lie.
		v.readOutputs(p)
	} else {
		v.codec.Fail(inputs.applyChanges(s, p, v.frame))
	}
	v.preview.Undo()
	if v.codec.Err != nil {
		return v.codec.Err
	}
	return err
}

func (v *showing) writeOutputs(p ur.Params) {
	v.codec.Calling, v.codec.Returning = false, true
	v.c.convert(&v.codec, p)
}

func (v *showing) readOutputs(p ur.Params) {
	v.codec.Calling, v.codec.Returning = true, true
	v.c.convert(&v.codec, p)
	if buffer := v.codec.Unsized; buffer != nil {
		v.codec.Fail(p.(ur.QueryParams).Answer(buffer))
	}
}

// maxQueryWords is more than the frame of any query has.
const maxQueryWords = 12

// inputsBefore is the inputs of a call as they were before a hook ran. Only those that the
// hook changes are read back, since Go's may hold more than the frame does, such as the
// bounds of a pointer, or what another hook has made of them.
type inputsBefore struct {
	// A query's inputs are all in its words, which are much quicker to compare than parameters.
	words  [maxQueryWords]word
	params ur.Params
}

func (b *inputsBefore) note(s *Server, frame Frame) {
	if frame.Form.trait().isQuery {
		copy(b.words[:], frame.Words)
	} else {
		b.params, _ = s.inputs(frame) // An error shows when they are read again.
	}
}

func (b *inputsBefore) applyChanges(s *Server, p ur.Params, frame Frame) error {
	if b.params == nil {
		old := b.words[:len(frame.Words)]
		if slices.Equal(old, frame.Words) {
			return nil
		}
		b.params, _ = s.inputs(Frame{frame.Form, slices.Clone(old)})
	}
	now, err := s.inputs(frame)
	if err != nil {
		return err
	}
	old, changed, call := reflect.ValueOf(b.params).Elem(), reflect.ValueOf(now).Elem(), reflect.ValueOf(p).Elem()
	for i := range call.NumField() {
		if !isSame(old.Field(i), changed.Field(i)) {
			call.Field(i).Set(changed.Field(i))
		}
	}
	return nil
}

// inputs returns the parameters that a frame stands for.
func (s *Server) inputs(frame Frame) (ur.Params, error) {
	x, p := &cabi.Codec{Peer: s}, frame.Form.Function().NewParams()
	frame.at().convert(x, p)
	return p, x.Err
}

// isSame compares two conversions of one argument. Bytes are shared with C and not
// converted, so it is their place that counts.
func isSame(a, b reflect.Value) bool {
	switch {
	case a.Type() == reflect.TypeFor[[]byte]():
		return a.Pointer() == b.Pointer() && a.Len() == b.Len()
	case a.Kind() <= reflect.Complex128:
		return a.Equal(b)
	}
	return reflect.DeepEqual(a.Interface(), b.Interface())
}

// showProgramQuery never uses the caller's frame, because one call for a program's binaries
// is several in Go. It gives the hook the binaries' buffer as C has it: a pointer to each.
func (s *Server) showProgramQuery(hook Hook, phase Phase, p *ur.ProgramGetInfoParams, form Form) error {
	if p.PropName != ur.ProgramInfoBinaries || p.PropValue == nil {
		return s.show(hook, phase, p.Function(), p, Frame{Form: form})
	}
	sizes, err := info.Get(s.API, p.Program, info.ProgramBinarySizes)
	if err != nil {
		return err
	}
	starts, total := binaryStarts(p.PropValue, sizes)
	if total > len(p.PropValue) {
		return ur.ErrInvalidSize
	}
	inC := *p
	inC.PropValue, inC.PropSize = ur.Bytes(starts), len(ur.Bytes(starts))
	err = s.show(hook, phase, p.Function(), &inC, Frame{Form: form})
	if err == nil && phase == Replace {
		p.PropSize = total
	}
	return err
}

// Copy is a call that has ended, as a frame with its outputs.
type Copy struct {
	// Params is as for a hook. It points into memory that the other fields keep alive.
	Params  uintptr
	showing *showing
	call    ur.Params
}

// Copy returns the frame of a call that has ended, and takes over p.
func (s *Server) Copy(shape Shape, p ur.Params) *Copy {
	v, form := new(showing), s.formFor(p.Function(), shape)
	if form == 0 {
		return &Copy{}
	}
	if form.Function() != p.Function() {
		twin := form.Function().NewParams()
		copyCommonFields(twin, p)
		p = twin
	}
	s.open(v, p, Frame{Form: form})
	v.writeOutputs(p)
	return &Copy{v.frame.point(&v.params), v, p}
}

// AnswerFromC converts the handles in the answer to a query, where they lie.
func (s *Server) AnswerFromC(property ur.Property, value []byte) {
	answer(&cabi.Codec{Peer: s, Calling: true, Returning: true}, property, value, len(value))
}

// hookPeer is a server as the peer of a hook, which is given arguments as a driver is.
type hookPeer struct{ *Server }

// Keep implements [cabi.Driver]. The call's own parameters keep the memory alive.
func (hookPeer) Keep(ur.Ptr) {}

// Export implements [exporter].
func (p hookPeer) Export(callback Callback) (fn, data uintptr) { return p.Server.Export(callback) }

// Limits on the enumerations that hooks answer.
const (
	// frontRoom is the room for handles that a hook gets in a call from a front, which states none.
	frontRoom = 64
	maxListed = 1 << 20
)

// previewList is [list] for a hook. The handles that the caller has no room for stay in Go's list.
func previewList[H handles.Typed](x *cabi.Codec, cs []word, total cabi.Ptr[uint32], g *[]H, convert cabi.Converter[word, H]) {
	if x.ToGo() {
		length := max(len(*g), slices.Index(append(slices.Clip(cs), 0), 0))
		// A replace hook may leave the total at zero if it writes handles.
		if total != 0 && (*total.At() != 0 || len(*g) != 0) {
			length = int(*total.At())
		}
		if length > maxListed {
			x.Fail(ur.ErrInvalidSize)
			return
		}
		*g = slices.Concat((*g)[:min(length, len(*g))], make([]H, max(0, length-len(*g))))
	} else {
		x.Preview.Overwrite(ur.Bytes(cs))
		clear(cs)
		if total != 0 {
			x.Preview.Overwrite(ur.Bytes(total.Slice(1)))
			*total.At() = uint32(len(*g))
		}
	}
	for i := range min(len(cs), len(*g)) {
		convert(x, &cs[i], &(*g)[i])
	}
}
