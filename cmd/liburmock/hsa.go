//go:build linux

package main

// #include "hsa.h"
import "C"

import (
	"sync"

	"github.com/urmock/urmock/fronts/hsa"
	"github.com/urmock/urmock/internal/cabi"
)

var hsaRuntime = sync.OnceValue(func() *hsa.Mock {
	p := process()
	if p == nil {
		return nil
	}
	if list := C.hsa_visible_devices(); list != nil {
		return hsa.New(p.Mock, hsa.WithVisibleDevices(p.Machine, C.GoString(list)))
	}
	return hsa.New(p.Mock)
})

type hsaFunction string

func (f hsaFunction) String() string { return string(f) }

//export urmockServeHSA
func urmockServeHSA(function *C.char, a, b, c, d uintptr) uint32 {
	api := hsaRuntime()
	if api == nil {
		return uint32(hsa.ErrNotInitialized)
	}
	f := hsaFunction(C.GoString(function))
	return uint32(hsa.StatusOf(cabi.Guard(f, process().Mock.Report, func() error { return f.call(api, a, b, c, d) })))
}

// call takes the function's parameters in the order that C has them.
func (f hsaFunction) call(api hsa.API, a, b, c, d uintptr) error {
	switch f {
	case "hsa_init":
		return api.Init()
	case "hsa_shut_down":
		return api.ShutDown()
	case "hsa_status_string":
		text, err := api.StatusString(hsa.Status(a))
		return putWord(b, cabi.Intern(text), err)
	case "hsa_system_get_info":
		return answerAt(b)(api.SystemGetInfo(hsa.Attribute(a)))
	case "hsa_iterate_agents":
		return api.IterateAgents(visitor[hsa.Agent](a, b))
	case "hsa_agent_get_info":
		return answerAt(c)(api.AgentGetInfo(hsa.Agent(a), hsa.Attribute(b)))
	case "hsa_amd_agent_iterate_memory_pools":
		return api.AgentIterateMemoryPools(hsa.Agent(a), visitor[hsa.MemoryPool](b, c))
	case "hsa_amd_memory_pool_get_info":
		return answerAt(c)(api.MemoryPoolGetInfo(hsa.MemoryPool(a), hsa.Attribute(b)))
	case "hsa_amd_agent_memory_pool_get_info":
		return answerAt(d)(api.AgentMemoryPoolGetInfo(hsa.Agent(a), hsa.MemoryPool(b), hsa.Attribute(c)))
	case "hsa_agent_iterate_isas":
		return api.AgentIterateISAs(hsa.Agent(a), visitor[hsa.ISA](b, c))
	case "hsa_isa_get_info_alt":
		return answerAt(c)(api.ISAGetInfoAlt(hsa.ISA(a), hsa.Attribute(b)))
	case "hsa_isa_from_name":
		if a == 0 {
			return hsa.ErrInvalidArgument
		}
		isa, err := api.ISAFromName(cabi.String(a))
		return putWord(b, uintptr(isa), err)
	}
	return hsa.Err
}

func putWord(address, word uintptr, err error) error {
	switch {
	case err != nil:
		return err
	case address == 0:
		return hsa.ErrInvalidArgument
	}
	*cabi.At[uintptr](address) = word
	return nil
}

// answerAt returns the function that ends a query. C gives no size, so the value's counts.
func answerAt(address uintptr) func([]byte, error) error {
	return func(value []byte, err error) error {
		if err == nil && address == 0 {
			return hsa.ErrInvalidArgument
		}
		copy(cabi.Slice[byte](address, len(value)), value)
		return err
	}
}

// visitor returns C's callback for a walk, or nil.
func visitor[H ~uint64](callback, data uintptr) func(H) error {
	if callback == 0 {
		return nil
	}
	return func(h H) error {
		if status := C.hsa_visit(C.uintptr_t(callback), C.uint64_t(h), C.uintptr_t(data)); status != 0 {
			return hsa.Status(status)
		}
		return nil
	}
}
