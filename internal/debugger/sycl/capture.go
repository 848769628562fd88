package sycl

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
)

// argumentPrefix is what the compiler puts before a member's name when it passes that to a kernel.
const argumentPrefix = "_arg_"

// Capture returns a member of a kernel's lambda or function object from the arguments of the launch,
// and whether it is among them. An optimiser takes the object apart and does not say where to, but
// a kernel cannot change it.
func Capture(env expr.Env, mem debuginfo.Memory, arguments []debuginfo.Argument, closure *debuginfo.Type, name string) (expr.Value, bool) {
	member, _ := expr.At(closure, debuginfo.Location{}).Member(name)
	var pieces []expr.Value
	for _, a := range arguments {
		value := expr.At(a.Type, a.Locate(mem))
		switch {
		case a.Name == argumentPrefix+name:
			pieces = append(pieces, value)
		case a.Name == argumentPrefix+"KernelFunc" && a.Type.Size == closure.Size: // A wrapper that rounds the range holds all of it.
			return value.Part(closure, 0).Member(name)
		}
	}
	switch class := member.Type.Template(); {
	case len(pieces) > 0 && (class == "accessor" || class == "local_accessor"):
		return accessorFrom(env, member.Type, pieces)
	case len(pieces) == 1 && pieces[0].Type.Size == member.Type.Size:
		return pieces[0].Part(member.Type, 0), true
	}
	return expr.Value{}, false
}

// accessorFrom takes the four arguments that make an accessor: the pointer, the range that is
// accessed, the range of the buffer and the offset. Those that the kernel never needs are gone.
func accessorFrom(env expr.Env, t *debuginfo.Type, pieces []expr.Value) (expr.Value, bool) {
	const count = 4
	shape, _ := path(expr.At(t, debuginfo.Location{}), "impl", "AccessRange", wrapped["range"])
	if len(pieces) != count || pieces[0].Type.Kind != debuginfo.Pointer || shape.Type == nil {
		return expr.Value{}, false
	}
	var kept [][]uint64
	for _, piece := range slices.Backward(pieces[1:]) {
		if list := numbers(env, piece); uint64(len(list)) == shape.Type.Len && len(list) > 0 {
			kept = append(kept, list)
		}
	}
	offset := make([]uint64, shape.Type.Len)
	if t.Template() == "accessor" && !strings.Contains(t.Tag, "no_offset") && len(kept) > 0 {
		offset, kept = kept[0], kept[1:]
	}
	first, err := pieces[0].Referent(env)
	if err != nil || !first.InMemory || len(offset) == 0 || len(offset) > 1 && len(kept) == 0 {
		return expr.Value{}, false
	}
	if len(offset) == 1 && len(kept) == 0 {
		return expr.Scalar(pieces[0].Type, first.Address+offset[0]*first.Type.Size), true
	}
	box, whole := kept[len(kept)-1], kept[0]
	var skipped uint64
	for d := range offset {
		skipped = skipped*whole[d] + offset[d]
	}
	return expr.InMemory(grid(first.Type, box, whole), first.Address+skipped*first.Type.Size), true
}
