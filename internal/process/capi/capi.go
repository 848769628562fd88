// Package capi is the Go side of the C API in include/urmock/urmock.h, whose comments say
// what each method does. It adds a native test's hooks to the process's one mock.
//
// It holds no cgo. What needs C, liburmock passes in as a [Host].
package capi

import (
	"errors"
	"fmt"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/process/guest"
)

// Host is what the API needs from the C side of its process.
type Host interface {
	// Origin returns the call from C that this thread is serving.
	Origin() abi.Origin
	// Mark returns the program's mark, and SetMark changes it.
	Mark() string
	SetMark(name string)
}

// ID is a urmock_id.
type ID uint64

// processID is URMOCK_PROCESS.
const processID ID = 1

// API serves one process. It is safe for concurrent use.
type API struct {
	process *guest.Process
	server  *abi.Server
	host    Host

	// mu guards these, and the fields of each mock that say so.
	mu    sync.Mutex
	last  ID
	mocks map[ID]*Mock
	items map[ID]*Item
}

// New returns the API of a process. The server converts its calls and handles.
func New(process *guest.Process, server *abi.Server, host Host) *API {
	a := &API{process: process, server: server, host: host, last: processID, items: map[ID]*Item{}}
	a.mocks = map[ID]*Mock{processID: {api: a, id: processID}}
	return a
}

func (a *API) nextID() ID {
	a.last++
	return a.last
}

// Mock returns a mock that has not ended.
func (a *API) Mock(id ID) (*Mock, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m := a.mocks[id]; m != nil {
		return m, nil
	}
	return nil, errMockEnded
}

var errMockEnded = errors.New("the mock has ended, or was never begun")

// Item returns something that was added through a mock that has not ended.
func (a *API) Item(id ID) (*Item, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if item := a.items[id]; item != nil {
		return item, nil
	}
	return nil, errors.New("no such hook, gate, hold or recording: its mock may have ended")
}

// handle returns the handle that C has at an address, which may be null.
func (a *API) handle(address uintptr) handles.Handle {
	if address == 0 {
		return 0
	}
	return a.server.Handles.Handle(address)
}

// liveHandle is handle for one that must name an object, unless it is null.
func (a *API) liveHandle(address uintptr) (handles.Handle, error) {
	h := a.handle(address)
	if h == 0 {
		return 0, nil
	}
	if _, err := a.process.Mock.Handles.Lookup(h, h.Kind()); err != nil {
		return 0, fmt.Errorf("the handle cannot be used: %w", err)
	}
	return h, nil
}
