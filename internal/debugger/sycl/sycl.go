// Package sycl lets the debugger show SYCL's classes as what they stand for, and find what a
// kernel's lambda has captured. It knows the layout of DPC++'s headers.
package sycl

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
)

// wrapped gives the member that has the whole value, for each class that has such a member.
var wrapped = map[string]string{
	"id": "common_array", "range": "common_array", "marray": "MData", "array": "_M_elems",
	"half": "Data", "multi_ptr": "m_Pointer", "vec": "m_Data",
}

// Present implements [expr.Env]. An accessor becomes the array that it reaches.
func Present(env expr.Env, v expr.Value) expr.Value {
	if v.Type.Kind != debuginfo.Struct {
		return v
	}
	class := v.Type.Template()
	switch class {
	case "accessor", "local_accessor":
		return presentAccessor(env, v)
	case "nd_item":
		return presentItem(env, v)
	case "item":
		if id, found := path(v, "MImpl", "MIndex"); found && id.Type.Template() == "id" {
			return Present(env, id)
		}
	}
	inner, found := v.Member(wrapped[class])
	if !found || inner.Type.Size > v.Type.Size {
		return v
	}
	if elements, isArray := inner.Member(wrapped["array"]); isArray {
		inner = elements
	}
	if class == "vec" && inner.Type.Kind == debuginfo.Array {
		n := inner.Type.Len
		if strings.HasSuffix(v.Type.Tag, ", 3>") {
			n = 3
		}
		inner.Type = debuginfo.VectorOf(inner.Type.Elem, n)
	}
	return inner
}

// path follows the names of members.
func path(v expr.Value, names ...string) (_ expr.Value, found bool) {
	for _, name := range names {
		v, found = v.Member(name)
		if !found {
			break
		}
	}
	return v, found
}

// numbers returns the elements of an id or a range, or nil if they are not known.
func numbers(env expr.Env, v expr.Value) (list []uint64) {
	const maxDimensions = 3
	array, found := v.Member(wrapped["id"])
	if !found || array.Type.Kind != debuginfo.Array || array.Type.Len > maxDimensions {
		return nil
	}
	for i := range array.Type.Len {
		n, err := array.Part(array.Type.Elem, i*array.Type.Stride).Bits(env)
		if err != nil {
			return nil
		}
		list = append(list, n)
	}
	return list
}

// rangeOf returns the range that an accessor reaches. A local one sets only that of its memory.
func rangeOf(accessor expr.Value) (expr.Value, bool) {
	if accessor.Type.Template() == "local_accessor" {
		return path(accessor, "impl", "MemRange")
	}
	return path(accessor, "impl", "AccessRange")
}

func presentAccessor(env expr.Env, v expr.Value) expr.Value {
	data, hasData := v.Member("MData")
	whole, hasRange := path(v, "impl", "MemRange")
	if !hasData || !hasRange || data.Type.Kind != debuginfo.Pointer {
		return v
	}
	shown, _ := rangeOf(v)
	first, err := data.Referent(env)
	if err != nil || !first.InMemory {
		return data
	}
	if t := grid(first.Type, numbers(env, shown), numbers(env, whole)); t != nil {
		return expr.InMemory(t, first.Address)
	}
	return data
}

// grid returns the type of a box within an array of several dimensions, or nil if their extents
// are not known.
func grid(elem *debuginfo.Type, box, whole []uint64) *debuginfo.Type {
	if len(box) == 0 || len(box) != len(whole) {
		return nil
	}
	t, stride := elem, elem.Size
	for d, n := range slices.Backward(box) {
		inner := t
		t = debuginfo.ArrayOf(inner, n)
		t.Stride, t.Size = stride, (max(n, 1)-1)*stride+inner.Size
		stride *= whole[d]
	}
	return t
}
