package cabi

import (
	"fmt"
	"runtime/debug"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// badPointer is the panic for a pointer from C that is known to be unusable. It has
// the method of the runtime's panic for a fault.
type badPointer uintptr

func (p badPointer) Addr() uintptr { return uintptr(p) }

// Guard runs the body of an entry point that C has called. A panic or a bad host
// pointer, which would end the process, becomes a finding and an error.
func Guard[F fmt.Stringer](entry F, report func(finding.Finding), body func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			var f finding.Finding
			f, err = explain(entry.String(), cause)
			report(f)
		}
	}()
	return body()
}

func explain(entry string, cause any) (finding.Finding, error) {
	f := finding.Finding{EntryPoint: entry, Notes: misuse.At(nil, entry+" was called", handles.Stack())}
	fault, isFault := cause.(interface{ Addr() uintptr })
	if !isFault {
		f.Kind, f.Message = finding.Panic, fmt.Sprintf("%s: %v", entry, cause)
		f.Notes = append(f.Notes, finding.Note{Text: string(debug.Stack())})
		return f, ur.ErrUnknown
	}
	f.Kind, f.Message = finding.OutOfBounds, entry+" was given a pointer to memory that the host cannot use"
	if memory.IsDeviceAddress(uint64(fault.Addr())) {
		f.Message = entry + " was given device memory where it needs host memory"
	}
	return f, ur.ErrInvalidHostPtr
}
