package abi

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// Driver is the C side of a call that Go makes.
type Driver interface {
	cabi.Driver
	// Forms returns the C functions that may serve for an entry point, the best first.
	Forms(ur.Function) ([]Form, error)
	// Invoke calls one of them. [Form.Arguments] says how C wants the frame passed.
	Invoke(form Form, frame []uintptr) ur.Result
	exporter
}

// Call makes a call on a driver and stores its results in p.
func Call(driver Driver, p ur.Params) error {
	if query, ok := asksForBinaries(p); ok {
		return gatherBinaries(driver, query)
	}
	forms, err := driver.Forms(p.Function())
	if err != nil {
		return err
	}
	if len(forms) == 0 {
		return callTwin(driver, p)
	}
	for _, form := range forms {
		var listed int
		listed, err = call(driver, form, p, 0)
		if listed > 0 {
			_, err = call(driver, form, p, listed)
		}
		if !errors.Is(err, errNotInForm) {
			break
		}
	}
	return err
}

// errNotInForm is the failure to convert a call that a form has no way to express.
var errNotInForm = ur.ErrUnsupportedFeature.Because("the loader's revision of UR cannot express this call")

// call makes one C call. An enumeration gets room for that many handles, and
// returns how many there are.
func call(driver Driver, form Form, p ur.Params, room int) (listed int, err error) {
	x, words := &cabi.Codec{Peer: driver, Calling: true, Listed: room}, make([]word, form.Words())
	c := frameAt(form, unsafe.Pointer(cabi.Lend(x, words).At()))
	c.convert(x, p)
	if x.Err != nil {
		return 0, x.Err
	}
	if result := driver.Invoke(form, words); result != ur.Success {
		err = result
	}
	x.Returning = true
	if hasOutputs(p.Function(), err) {
		c.convert(x, p)
	}
	runtime.KeepAlive(x)
	return x.Listed, err
}
