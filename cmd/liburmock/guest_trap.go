//go:build linux

package main

// #include "guest.h"
import "C"

import (
	"sync"

	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/process/guest"
	"github.com/urmock/urmock/internal/process/traps"
)

// The two sides must agree on the number of slots.
var _ [traps.Slots]struct{} = [C.GUEST_TRAPS]struct{}{}

// trapHandler is the [traps.Handler] of guest_trap.c.
type trapHandler struct{}

var processTraps = traps.New(trapHandler{})

func (host) Traps() guest.Traps { return processTraps }

// startTraps waits for the first trap, since it takes a thread.
var startTraps sync.Once

func (trapHandler) Expect(slot int, bytes, pages memory.Range, protection int) {
	startTraps.Do(func() {
		C.guest_start_traps(traps.Tag)
		go reportAccesses()
	})
	C.guest_expect_trap(C.int(slot), C.uintptr_t(bytes.Start), C.uintptr_t(bytes.End), C.uintptr_t(pages.Start), C.uintptr_t(pages.End), C.int(protection))
}

func (trapHandler) Forget(slot int) { C.guest_forget_trap(C.int(slot)) }

func (trapHandler) NoteGap(gap hostwatch.Gap) { process().Unwatched(gap) }

func reportAccesses() {
	for {
		a := C.guest_await_access()
		process().Trapped(int(a.slot), uint64(a.address), bool(a.writes), bool(a.given_as_argument), returnsOf(&a.stack))
		C.guest_access_reported()
	}
}
