package runtimes

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/fronts/ze"
)

// The habits of DPC++'s two Level Zero adapters. The first serves devices before Battlemage, and
// the second, v2, those since.

// levelZeroSettings returns what the adapters need in their environment. See [Via.Settings].
func levelZeroSettings(env []string) []string {
	// A pool would hide overruns, uses after free and leaks inside its large allocations.
	settings := []string{"UR_L0_DISABLE_USM_ALLOCATOR=1"}
	// Otherwise the first adapter puts an out-of-order queue's commands in lists that run one
	// after another, which hides their races.
	if immediate := "UR_L0_USE_IMMEDIATE_COMMANDLISTS"; lookUp(env, immediate) == "" {
		settings = append(settings, immediate+"=1")
	}
	return settings
}

// AdaptLevelZero adds the hooks that the adapters need to a front that has had no call yet. The
// program's loader has that version, or none has started yet if it is zero. The function fail is told if an adapter cannot work with it.
func (r *SYCL) AdaptLevelZero(z *ze.Mock, loader ze.Version, fail func(error)) {
	r.refuseOldLoader(z, loader, fail)
	r.allowImageWrites(z)
	r.allowEmptyWaits(z)
	r.keepClockVirtual(z)
	r.hideTilesFromV2(z)
	r.spreadBarriers(z)
	r.watchLaunches(z)
	// When an adapter reuses its events is not the program's business.
	skipForRuntime(r, &r.mock.On.PoolEventEndUseExt)
}

// refuseOldLoader stops the adapters before they crash. They start the loader more than once,
// and an old one then lists each driver twice and follows pointers into the list that it had.
func (r *SYCL) refuseOldLoader(z *ze.Mock, loader ze.Version, fail func(error)) {
	const oldest = 1<<16 | 10
	if loader == 0 || loader >= oldest {
		return
	}
	explain := sync.OnceFunc(func() {
		fail(fmt.Errorf("SYCL's Level Zero adapters need a newer libze_loader.so.1 than this one, which has Level Zero %d.%d: "+
			"put that of conda-forge's level-zero on LD_LIBRARY_PATH, or use --via opencl", loader>>16, loader&0xffff))
	})
	z.On.Init.Before(func(*ze.InitParams) error {
		if !r.IsCalling() {
			return nil
		}
		explain()
		return ze.ErrUninitialized
	})
}

// allowImageWrites gives the adapters' images the flag that they never ask for, and that Intel's
// driver does not need.
func (r *SYCL) allowImageWrites(z *ze.Mock) {
	z.On.ImageCreate.Before(func(call *ze.ImageCreateParams) error {
		if call.Desc != nil && r.IsCalling() {
			call.Desc.Flags |= ze.ImageFlagKernelWrite
		}
		return nil
	})
}

// allowEmptyWaits takes a wait for no events, which the specification refuses and Intel's driver
// does not. The second adapter makes one to unmap a buffer.
func (r *SYCL) allowEmptyWaits(z *ze.Mock) {
	z.On.CommandListAppendWaitOnEvents.Around(func(call *ze.CommandListAppendWaitOnEventsParams, next func() error) error {
		if len(call.Events) == 0 && r.IsCalling() {
			return nil
		}
		return next()
	})
}

// keepClockVirtual makes the runtime ask the device for the time of each submission. Once it has
// had a host time that is not zero, it adds the real time since then instead, and a command
// would start before it was submitted.
func (r *SYCL) keepClockVirtual(z *ze.Mock) {
	z.On.DeviceGetGlobalTimestamps.After(func(call *ze.DeviceGetGlobalTimestampsParams) error {
		if r.IsCalling() {
			call.HostTimestamp = 0
		}
		return nil
	})
}

// hideTilesFromV2 shows the second adapter no sub-devices, as Intel's driver does by default. The
// adapter looks for a tile's kernel on its root device, so it cannot launch in a tile's own context.
func (r *SYCL) hideTilesFromV2(z *ze.Mock) {
	z.On.DeviceGetSubDevices.After(func(call *ze.DeviceGetSubDevicesParams) error {
		if len(call.SubDevices) > 0 && r.IsCalling() && r.choosesV2(z, call.Device) {
			call.SubDevices = nil
		}
		return nil
	})
}

// choosesV2 reports whether the runtime gives a device to the second adapter.
func (r *SYCL) choosesV2(z *ze.Mock, device ze.Device) bool {
	choices := []string{r.process.Getenv("UR_LOADER_USE_LEVEL_ZERO_V2"), r.process.Getenv("SYCL_UR_USE_LEVEL_ZERO_V2")}
	if strings.Join(choices, "") != "" {
		return slices.ContainsFunc(choices, func(choice string) bool {
			return slices.Contains([]string{"1", "on", "t", "true", "y", "yes"}, strings.ToLower(choice))
		})
	}
	const battlemage = 0x05004000
	properties, err := z.Untraced().DeviceGetProperties(device)
	return err == nil && properties.IP.IPVersion >= battlemage
}

// listsOfAQueue is how many in-order lists the second adapter deals an out-of-order queue's
// commands to.
const listsOfAQueue = 4

// barriers mends the second adapter's barrier on an out-of-order queue. Each of the queue's lists
// signals an event, and each is then meant to wait for all of those. But the adapter appends
// every one of the waits to the first list, so the others run ahead of the barrier.
type barriers struct {
	runtime *SYCL

	mu sync.Mutex
	// signals has what is known of each event since a list was last told to signal it.
	signals map[ze.Event]barrierSignal
}

type barrierSignal struct {
	list ze.CommandList
	// waits are the events of a wait on that list which had this event first, and repeats is how
	// often the same wait has come again.
	waits   [listsOfAQueue]ze.Event
	repeats int
}

func (r *SYCL) spreadBarriers(z *ze.Mock) {
	b := &barriers{runtime: r, signals: map[ze.Event]barrierSignal{}}
	z.On.CommandListAppendSignalEvent.Before(func(call *ze.CommandListAppendSignalEventParams) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.signals[call.Event] = barrierSignal{list: call.List}
		return nil
	})
	z.On.EventDestroy.Before(func(call *ze.EventDestroyParams) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.signals, call.Event)
		return nil
	})
	z.On.CommandListAppendWaitOnEvents.Before(func(call *ze.CommandListAppendWaitOnEventsParams) error {
		call.List = b.listFor(call.List, call.Events)
		return nil
	})
	// A queue that profiles gets real barriers.
	z.On.CommandListAppendBarrier.Before(func(call *ze.CommandListAppendBarrierParams) error {
		call.List = b.listFor(call.List, call.Waits)
		return nil
	})
}

// listFor returns the list that a wait was meant for. A wait that only repeats the one before it
// does nothing on its own list, and the nth repeat belongs to the list that signals the nth event.
func (b *barriers) listFor(list ze.CommandList, events []ze.Event) ze.CommandList {
	if len(events) != listsOfAQueue {
		return list
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	waits, first := [listsOfAQueue]ze.Event(events), b.signals[events[0]]
	switch {
	case first.list != list:
		return list
	case first.waits == waits:
		first.repeats++
	default:
		first.waits, first.repeats = waits, 0
	}
	b.signals[events[0]] = first
	if first.repeats == 0 || first.repeats >= listsOfAQueue {
		return list
	}
	if meant, known := b.signals[events[first.repeats]]; known && b.runtime.IsCalling() {
		return meant.list
	}
	return list
}
