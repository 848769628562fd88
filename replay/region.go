package replay

import (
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
}

// reach finds the regions of each call. A recording and its replay find the same.
type reach struct {
	encoder *calljson.Encoder
	// loans is the memory that objects were given for later use, oldest first.
	loans  [][]byte
	isLent map[ur.Ptr]bool
}

// queueOf returns the queue that a call gives a command to, or null.
func queueOf(p ur.Params) ur.Queue {
	if strings.HasPrefix(p.Function().String(), "urEnqueue") || p.Function() == ur.FunctionBindlessImagesImageCopyExp {
		return reflect.ValueOf(p).Elem().Field(0).Interface().(ur.Queue)
	}
	return 0
}

// before returns the regions of a call that is about to be made.
func (r *reach) before(p ur.Params) (regions []region) {
	switch p.(type) {
	case *ur.EnqueueKernelLaunchParams, *ur.EnqueueCommandBufferExpParams, *ur.EnqueueNativeCommandExpParams:
		// A kernel may follow pointers into any allocation.
		for _, allocation := range r.encoder.HostAllocations() {
			regions = r.add(regions, allocation.Name, r.encoder.HostBytes(allocation.Ptr))
		}
	case *ur.MemBufferCreateParams, *ur.MemImageCreateParams, *ur.MemReleaseParams,
		*ur.USMContextMemcpyExpParams, *ur.MemoryExportExportMemoryHandleExpParams:
	default:
		if queueOf(p) == 0 {
			return nil
		}
	}
	for i, loan := range r.loans {
		regions = r.add(regions, "loan#"+strconv.Itoa(i+1), loan)
	}
	for _, parameter := range r.parameters(p) {
		if parameter.overwritten {
			regions = append(regions, region{name: parameter.name, data: parameter.data})
		} else {
			regions = r.add(regions, parameter.name, parameter.data)
		}
	}
	return regions
}

// after notes the loans of a call that succeeded, and adds the region that it made.
func (r *reach) after(p ur.Params, regions []region) []region {
	if lends(p) {
		for _, parameter := range r.parameters(p) {
			r.lend(parameter.data)
		}
	}
	if mapping, ok := p.(*ur.EnqueueMemBufferMapParams); ok {
		data := r.encoder.HostBytes(mapping.Mapped)
		regions = append(regions, region{name: "Mapped", data: data[:min(len(data), max(mapping.Size, 0))]})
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
		if r.isLent == nil {
			r.isLent = map[ur.Ptr]bool{}
		}
		r.isLent[key], r.loans = true, append(r.loans, data)
	}
}

func (r *reach) add(regions []region, name string, data []byte) []region {
	if len(data) == 0 {
		return regions
	}
	return append(regions, region{name, data, digestOf(r.encoder, data)})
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
