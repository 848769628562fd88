// Package loader is [ur.API] over a real Unified Runtime loader, with no cgo.
//
// A [Library] can be called as it is, or stand behind a mock, whose hooks, tracers
// and leak check then work on the real driver:
//
//	library, err := loader.Open("libur_loader.so.0")
//	...
//	m := urmock.New(t, urmock.WithBackend(library.Backend))
//
// Handles print by name, and one that was released is refused before the driver
// sees it. Go memory stays alive for as long as the driver may use it. See
// docs/loader.md.
package loader

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/ur"
)

// Library is a loader that has been started. It is safe for concurrent use.
type Library struct {
	ur.API

	// enter calls an entry point with a frame.
	enter func(form abi.Form, frame []uintptr) ur.Result
	// functions has what the loader's revision has for each entry point.
	functions map[ur.Function]function
	// own has the loader's own functions, by name.
	own    map[string]uintptr
	closed atomic.Bool
	// callbacks keeps alive each [*callback] that the driver may still call.
	callbacks sync.Map
}

// Open loads and starts a loader of any of the revisions in docs/install.md. A path with
// no folder is looked for as the system looks for any library. Layers, such as
// "UR_LAYER_PARAMETER_VALIDATION", are switched on if this is the first to start it.
//
// An entry point that the revision lacks returns [ur.ErrUnsupportedFeature]. The error for
// a loader of an unknown revision wraps [ur.ErrUnsupportedVersion].
func Open(path string, layers ...string) (*Library, error) {
	module, err := load(path)
	if err != nil {
		return nil, fmt.Errorf("loading the UR loader: %w", err)
	}
	l := &Library{own: map[string]uintptr{}}
	err = l.bind(module)
	if err == nil {
		err = l.start(layers)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l.API = l.Backend(handles.NewTable(), func(finding.Finding) {})
	return l, nil
}

func (l *Library) start(layers []string) (err error) {
	var config uintptr
	if err := l.callOwn("urLoaderConfigCreate", uintptr(unsafe.Pointer(&config))); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.callOwn("urLoaderConfigRelease", config)) }()
	for _, layer := range layers {
		name := append([]byte(layer), 0)
		if err := l.callOwn("urLoaderConfigEnableLayer", config, uintptr(unsafe.Pointer(&name[0]))); err != nil {
			return fmt.Errorf("layer %q: %w", layer, err)
		}
	}
	return l.callOwn("urLoaderInit", 0, config)
}

// Close stops the loader, which must have no call or command in progress. Later calls
// get [ur.ErrUninitialized].
func (l *Library) Close() error {
	if l.closed.Swap(true) {
		return nil
	}
	defer runtime.KeepAlive(l)
	return l.callOwn("urLoaderTearDown")
}

//go:uintptrescapes
func (l *Library) callOwn(name string, args ...uintptr) error {
	if result := invoke(l.own[name], args...); result != ur.Success {
		return fmt.Errorf("%s: %w", name, result)
	}
	return nil
}

//go:uintptrescapes
func (l *Library) call(form abi.Form, frame ...uintptr) ur.Result {
	if l.closed.Load() {
		return ur.ErrUninitialized
	}
	return l.enter(form, frame)
}

func invoke(fn uintptr, args ...uintptr) ur.Result {
	result, _, _ := purego.SyscallN(fn, args...)
	return ur.Result(result)
}
