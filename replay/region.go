package replay

import (
	"bytes"
	"reflect"
	"strconv"

	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
)

// pageSize is the unit in which memory is compared and recorded.
const pageSize = 4096

// region is host memory that a call may read or write.
type region struct {
	// name is that of a parameter, an allocation or a loan.
	name string
	data []byte
	// sent is the digest of data before the call. It is nil if the call overwrites all of it.
	sent *digest
	// before is a copy of data, kept for memory that outlasts the call. isKnown is set if an
	// earlier call could access the region, and isRepeat if it is unchanged since the last such call.
	before            []byte
	isKnown, isRepeat bool
}

// isImplied reports whether a recording says nothing of what a region sent. A pointer
// is never implied, as its address may have gone to another allocation in between.
func (r region) isImplied() bool { return r.isRepeat && r.sent.pointers == "" }

// regionFinder finds the regions of each call. A recording and its replay find the same ones.
type regionFinder struct {
	encoder *calljson.Encoder
	// loans is the memory that objects were given for later use, oldest first.
	loans  []region
	isLent map[ur.Ptr]bool
	// last has each allocation and loan as of the last call that could access it.
	last map[string]region
	// captures counts the captures of graphs that have begun, less those that have ended well.
	captures int
}

func newRegionFinder(encoder *calljson.Encoder) *regionFinder {
	return &regionFinder{encoder: encoder, isLent: map[ur.Ptr]bool{}, last: map[string]region{}}
}

// touchesMemory reports whether host memory may be read or written by the time that a call
// and its command have finished.
func touchesMemory(e *effects.Effects) bool {
	return e.Queue.Exists() || !e.CommandBuffer.Exists() && e.Has(effects.Read, effects.Write)
}

// before returns the regions of a call that is about to be made.
func (r *regionFinder) before(p ur.Params) (regions []region) {
	e := effects.Of(p.Function())
	if !touchesMemory(e) {
		return nil
	}
	if e.RunsKernels {
		regions = r.allocations()
	}
	regions = append(regions, r.loans...)
	for i, region := range regions {
		regions[i] = r.persistent(region.name, region.data)
	}
	for _, parameter := range r.parameters(p) {
		given := region{name: parameter.name, data: parameter.data}
		if !parameter.overwritten {
			given.sent = digestOf(r.encoder, given.data)
		}
		regions = append(regions, given)
	}
	return regions
}

// allocations returns a region for each allocation that the host can access.
func (r *regionFinder) allocations() (regions []region) {
	for _, allocation := range r.encoder.HostAllocations() {
		if data := r.encoder.HostBytes(allocation.Ptr); len(data) > 0 {
			regions = append(regions, region{name: allocation.Name, data: data})
		}
	}
	return regions
}

// persistent returns the region of an allocation or a loan. Most do not change from one
// call to the next, and a comparison is far quicker than a digest.
func (r *regionFinder) persistent(name string, data []byte) region {
	now, isKnown := r.last[name]
	now.name, now.data, now.isKnown = name, data, isKnown
	now.isRepeat = bytes.Equal(now.before, data)
	if !now.isRepeat {
		now.before = bytes.Clone(data)
	}
	if !now.isImplied() {
		now.sent = digestOf(r.encoder, data)
	}
	return now
}

// after notes what a call that succeeded has sent and lent, and adds the region that it made.
func (r *regionFinder) after(p ur.Params, regions []region) []region {
	e := effects.Of(p.Function())
	if e.RunsKernels {
		clear(r.last) // A kernel can access every live allocation, so the others have been freed.
	}
	for _, region := range regions {
		if region.before != nil {
			r.last[region.name] = region
		}
	}
	keeps := e.KeepsForLater() || effects.UsesHostPointer(p) || r.captures > 0 && e.Queue.Exists()
	switch p.Function() {
	case ur.FunctionQueueBeginGraphCaptureExp, ur.FunctionQueueBeginCaptureIntoGraphExp:
		r.captures++
	case ur.FunctionQueueEndGraphCaptureExp:
		r.captures--
	case ur.FunctionUSMHostAllocRegisterExp:
		keeps = true
	}
	if keeps {
		for _, parameter := range r.parameters(p) {
			r.lend(parameter.data)
		}
	}
	if mapping, ok := mappingIn(p); ok {
		regions = append(regions, region{name: "Mapped", data: r.mapped(mapping)})
	}
	return regions
}

// lend adds Go memory to the loans. It is never removed, because no call says when the driver
// has finished with it.
func (r *regionFinder) lend(data []byte) {
	if key := ur.PtrTo(data); !r.isLent[key] && !r.encoder.IsAllocated(key) {
		r.isLent[key], r.loans = true, append(r.loans, region{name: "loan#" + strconv.Itoa(len(r.loans)+1), data: data})
	}
}

type parameter struct {
	name        string
	data        []byte
	overwritten bool
}

// parameters returns the host memory that a call is given. Where the call does not say how
// much it uses, that is the rest of each pointer's range.
func (r *regionFinder) parameters(p ur.Params) (found []parameter) {
	for _, operand := range effects.Of(p.Function()).Operands {
		size, isExact := operand.SizeIn(p)
		for ptr := range operand.Pointers(p) {
			data := r.encoder.HostBytes(ptr)
			if isExact {
				data = data[:min(len(data), max(size, 0))]
			}
			if len(data) > 0 && operand.Use != effects.Free {
				found = append(found, parameter{operand.Name, data, isExact && operand.Use == effects.Write})
			}
		}
	}
	return found
}

// callbacksOf returns the functions among a call's parameters.
func callbacksOf(p ur.Params) (found []reflect.Value) {
	for _, value := range ur.Fields(p) {
		if value.Kind() == reflect.Func && !value.IsNil() {
			found = append(found, value)
		}
	}
	return found
}
