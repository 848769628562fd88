package sycl

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
	"github.com/urmock/urmock/internal/support/suggest"
)

// queries gives the function of OpenCL C that answers each method of the classes that stand for
// the running work-item. Those have no members to read.
var queries = map[string]map[string]string{
	"nd_item": {
		"get_global_id": "get_global_id", "get_local_id": "get_local_id", "get_group": "get_group_id",
		"get_global_range": "get_global_size", "get_local_range": "get_local_size", "get_group_range": "get_num_groups",
		"get_global_linear_id": "get_global_linear_id", "get_local_linear_id": "get_local_linear_id",
	},
	"group": {
		"get_group_id": "get_group_id", "get_local_id": "get_local_id", "get_local_range": "get_local_size",
		"get_group_range": "get_num_groups", "get_local_linear_id": "get_local_linear_id",
	},
	"sub_group": {
		"get_local_id": "get_sub_group_local_id", "get_local_linear_id": "get_sub_group_local_id",
		"get_group_id": "get_sub_group_id", "get_group_linear_id": "get_sub_group_id",
	},
}

// Method returns what a method of one of SYCL's classes would, without running it.
func Method(env expr.Env, object expr.Value, name string, arguments []expr.Value) (expr.Value, error) {
	class := object.Type.Template()
	if known := queries[class]; known != nil {
		if known[name] == "" {
			return expr.Value{}, suggest.Unknown("method", name, slices.Sorted(maps.Keys(known)))
		}
		return query(env, object.Type, known[name], arguments)
	}
	result, found := Present(env, object), name == "get"
	switch {
	case class == "item" && name == "get_id":
		result, found = path(object, "MImpl", "MIndex")
	case class == "item" && name == "get_range":
		result, found = path(object, "MImpl", "MExtent")
	case name == "get_range":
		result, found = rangeOf(object)
	case name == "size" && result.Type.Kind == debuginfo.Array && class != "range":
		n := uint64(1)
		for t := result.Type; t.Kind == debuginfo.Array && (t == result.Type || strings.HasSuffix(class, "accessor")); t = t.Elem {
			n *= t.Len
		}
		return expr.Scalar(debuginfo.Integer(8, false), n), nil
	}
	if !found || result.Type == object.Type {
		return expr.Value{}, fmt.Errorf("the debugger runs none of the program's code, and cannot tell what %s() returns here", name)
	}
	if len(arguments) == 0 {
		return result, nil
	}
	i, err := expr.Number(env, arguments[0])
	array := Present(env, result)
	if err == nil && (array.Type.Kind != debuginfo.Array || i >= array.Type.Len) {
		err = fmt.Errorf("there is no dimension %d", int64(i))
	}
	if err != nil {
		return expr.Value{}, err
	}
	return array.Part(array.Type.Elem, i*array.Type.Stride), nil
}

// query calls a function for one dimension or for all. SYCL counts them in the reverse of OpenCL's order.
func query(env expr.Env, class *debuginfo.Type, function string, arguments []expr.Value) (expr.Value, error) {
	_, parameters, _ := strings.Cut(class.Tag, "<")
	dimensions, err := strconv.ParseUint(strings.TrimSuffix(parameters, ">"), 10, 2)
	if err != nil || strings.Contains(function, "linear") {
		return env.Call(function, nil, nil)
	}
	size := debuginfo.Integer(8, false)
	ask := func(d uint64) (expr.Value, error) {
		if d >= dimensions {
			return expr.Value{}, fmt.Errorf("%s has no dimension %d", class.Name, int64(d))
		}
		return env.Call(function, nil, []expr.Value{expr.Scalar(size, dimensions-1-d)})
	}
	if len(arguments) > 0 {
		d, err := expr.Number(env, arguments[0])
		if err != nil {
			return expr.Value{}, err
		}
		return ask(d)
	}
	array := debuginfo.Member{Name: wrapped["id"], Type: debuginfo.ArrayOf(size, dimensions)}
	all := expr.At(debuginfo.StructOf(fmt.Sprintf("id<%d>", dimensions), array.Type.Size, array), debuginfo.Location{})
	for d := range dimensions {
		one, err := ask(d)
		if err != nil {
			return expr.Value{}, err
		}
		all.Bytes, all.States = append(all.Bytes, one.Bytes...), append(all.States, one.States...)
	}
	return all, nil
}

// presentItem returns the ids of the work-item that an nd_item stands for.
func presentItem(env expr.Env, v expr.Value) expr.Value {
	var members []debuginfo.Member
	var all expr.Value
	for _, name := range []string{"global_id", "local_id", "group"} {
		id, err := Method(env, v, "get_"+name, nil)
		if err != nil {
			return v
		}
		members = append(members, debuginfo.Member{Name: name, Type: id.Type, Offset: uint64(len(all.Bytes))})
		all.Bytes, all.States = append(all.Bytes, id.Bytes...), append(all.States, id.States...)
	}
	all.Type = debuginfo.StructOf("work-item", uint64(len(all.Bytes)), members...)
	return all
}
