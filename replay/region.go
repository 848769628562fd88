package replay

import (
	"bytes"
	"reflect"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/calljson"
	"github.com/urmock/urmock/ur"
)

// pageSize is the unit in which memory is compared and recorded.
const pageSize = 4096

// region is host memory that a call may read or write.
type region struct {
	// name is that of a parameter, an allocation or a loan.
	name string
	data []byte
	// sent is of data before the call. It is nil if the call overwrites all of it.
	sent *digest
	// before is a copy of data, kept for memory that outlasts the call. isKnown is set if
	// an earlier call reached it, and isRepeat if the last that did found the same in it.
	before            []byte
	isKnown, isRepeat bool
}

// isImplied reports whether a recording says nothing of what a region sent. A pointer
// is never implied, as its address may have gone to another allocation in between.
func (r region) isImplied() bool { return r.isRepeat && r.sent.pointers == "" }

// reach finds the regions of each call. A recording and its replay find the same.
type reach struct {
	encoder *calljson.Encoder
	// loans is the memory that objects were given for later use, oldest first.
	loans  []region
	isLent map[ur.Ptr]bool
	// last has each allocation and loan as of the last call that reached it.
	last map[string]region
}

func newReach(encoder *calljson.Encoder) *reach {
	return &reach{encoder: encoder, isLent: map[ur.Ptr]bool{}, last: map[string]region{}}
}

// queueOf returns the queue that a call gives a command to, or null.
func queueOf(p ur.Params) ur.Queue {
	if strings.HasPrefix(p.Function().String(), "urEnqueue") || p.Function() == ur.FunctionBindlessImagesImageCopyExp {
		return reflect.ValueOf(p).Elem().Field(0).Interface().(ur.Queue)
	}
	return 0
}

// runsKernels reports whether a call may follow pointers into any allocation.
func runsKernels(p ur.Params) bool {
	switch p.(type) {
	case *ur.EnqueueKernelLaunchParams, *ur.EnqueueCommandBufferExpParams, *ur.EnqueueNativeCommandExpParams:
		return true
	}
	return false
}

func touchesMemory(p ur.Params) bool {
	switch p.(type) {
	case *ur.MemBufferCreateParams, *ur.MemImageCreateParams, *ur.MemReleaseParams,
		*ur.USMContextMemcpyExpParams, *ur.MemoryExportExportMemoryHandleExpParams:
		return true
	}
	return queueOf(p) != 0
}

// before returns the regions of a call that is about to be made.
func (r *reach) before(p ur.Params) (regions []region) {
	if !runsKernels(p) && !touchesMemory(p) {
		return nil
	}
	if runsKernels(p) {
		regions = r.allocations()
	}
	regions = append(regions, r.loans...)
	for i, region := range regions {
		regions[i] = r.lasting(region.name, region.data)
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

// allocations returns those that the host can touch.
func (r *reach) allocations() (regions []region) {
	for _, allocation := range r.encoder.HostAllocations() {
		if data := r.encoder.HostBytes(allocation.Ptr); len(data) > 0 {
			regions = append(regions, region{name: allocation.Name, data: data})
		}
	}
	return regions
}

// lasting returns the region of an allocation or a loan. Most do not change from one
// call to the next, and a comparison is far quicker than a digest.
func (r *reach) lasting(name string, data []byte) region {
	now, isKnown := r.last[name]
	now.name, now.data, now.isKnown = name, data, isKnown
	if now.isRepeat = bytes.Equal(now.before, data); !now.isRepeat {
		now.before = bytes.Clone(data)
	}
	if !now.isImplied() {
		now.sent = digestOf(r.encoder, data)
	}
	return now
}

// after notes what a call that succeeded has sent and lent, and adds the region that it made.
func (r *reach) after(p ur.Params, regions []region) []region {
	if runsKernels(p) {
		clear(r.last) // What it did not reach has been freed.
	}
	for _, region := range regions {
		if region.before != nil {
			r.last[region.name] = region
		}
	}
	if lends(p) {
		for _, parameter := range r.parameters(p) {
			r.lend(parameter.data)
		}
	}
	if mapping, ok := p.(*ur.EnqueueMemBufferMapParams); ok {
		regions = append(regions, region{name: "Mapped", data: r.mapped(mapping)})
	}
	return regions
}

func lends(p ur.Params) bool {
	switch p := p.(type) {
	case *ur.MemBufferCreateParams:
		return p.Flags&ur.MemFlagUseHostPointer != 0
	case *ur.MemImageCreateParams:
		return p.Flags&ur.MemFlagUseHostPointer != 0
	case *ur.KernelSetArgPointerParams:
		return true
	}
	return strings.HasPrefix(p.Function().String(), "urCommandBufferAppend")
}

// lend keeps Go memory for good, as nothing says when its last user has gone.
func (r *reach) lend(data []byte) {
	if key := ur.PtrTo(data); !r.isLent[key] && !r.encoder.IsAllocated(key) {
		r.isLent[key], r.loans = true, append(r.loans, region{name: "loan#" + strconv.Itoa(len(r.loans)+1), data: data})
	}
}

type parameter struct {
	name        string
	data        []byte
	overwritten bool
}

// parameters returns the host memory that a call is given. Without a Size, that is
// the rest of each pointer's range.
func (r *reach) parameters(p ur.Params) (found []parameter) {
	size := reflect.ValueOf(p).Elem().FieldByName("Size")
	for field, value := range ur.Fields(p) {
		var data []byte
		isExact := size.CanInt()
		switch value := value.Interface().(type) {
		case ur.Ptr:
			data = r.encoder.HostBytes(value)
		case *ur.BufferProperties:
			if value != nil {
				data = r.encoder.HostBytes(value.Host)
			}
		case []byte:
			if field.Name == "Src" || field.Name == "Dst" {
				data, isExact = value, true
			}
		}
		if size.CanInt() {
			data = data[:min(len(data), max(int(size.Int()), 0))]
		}
		if len(data) > 0 && field.Role == ur.RoleIn {
			found = append(found, parameter{field.Name, data, isExact && field.Name == "Dst"})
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
