package abi

import (
	"reflect"
	"unsafe"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// Some revisions have the same tables and differ in a slot, and the file of a static loader need
// not say which it is. The arguments of a call mostly do: read as another form, they are nonsense.

// bestReadings returns those of some forms that make the most sense of a call's arguments, and
// whether they all read them as the same call. One that is wrong in every form gets them all.
func (s *Server) bestReadings(forms []Form, words *[Words]uintptr) (best []Form, agree bool) {
	var bestCall ur.Params
	mostSense := -1
	for _, form := range forms {
		switch p, sense := s.read(form, *words); {
		case sense > mostSense:
			best, bestCall, mostSense, agree = []Form{form}, p, sense, true
		case sense == mostSense:
			best, agree = append(best, form), agree && reflect.DeepEqual(p, bestCall)
		}
	}
	return best, agree
}

// read converts a call without making it. Its sense is zero if it is no valid call, and grows
// with each argument that would hardly be right by chance.
func (s *Server) read(form Form, words [Words]uintptr) (p ur.Params, sense int) {
	if form.Function() == 0 {
		return nil, 1
	}
	p = form.Function().NewParams()
	err := cabi.Guard(form, func(finding.Finding) {}, func() error {
		form.Unpack(&words)
		if err := s.toGo(frameAt(form, unsafe.Pointer(&words)), &serving{params: p}); err != nil {
			return err
		}
		return p.Call(ur.Validated(ur.Handler(func(ur.Params) error { return nil })))
	})
	if err != nil {
		return nil, 0
	}
	sense = 1
	for field, h := range ur.Handles(p) {
		switch {
		case field.Role.IsOutput():
		case h.Kind() != field.Kind:
			return nil, 0
		default:
			sense++
		}
	}
	if query, ok := p.(*ur.DeviceGetInfoParams); ok {
		if width, _ := query.PropName.Width(); width == len(query.PropValue) {
			sense++
		}
	}
	return p, sense
}
