package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
)

// compare returns a diff unless the call that was made has the recorded inputs.
func compare(recorded *trace.Record, f ur.Function, made *trace.Record) error {
	if recorded.Function != f {
		return fmt.Errorf("the call differs from the recorded one\n- %v\n+ %v", recorded, made)
	}
	want, got := gjson.Get(recorded.JSON, "in"), gjson.Get(made.JSON, "in")
	if want.Raw == got.Raw {
		return nil
	}
	wanted, given := want.Map(), got.Map()
	both := maps.Clone(wanted)
	maps.Copy(both, given)
	var differing []string
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if !isSame(wanted[name], given[name]) {
			differing = append(differing, fmt.Sprintf("%q", name))
		}
	}
	if differing == nil {
		return nil
	}
	return fmt.Errorf("the call differs from the recorded one in %s\n- %v\n+ %v", strings.Join(differing, ", "), recorded, made)
}

// isSame lets a dangling pointer among an argument's bytes stand for any pointer, as
// the driver may have given its address to a later allocation.
func isSame(want, got gjson.Result) bool {
	if calljson.Fingerprint(want) == calljson.Fingerprint(got) {
		return true
	}
	return want.IsArray() && got.IsArray() && slices.EqualFunc(want.Array(), got.Array(), func(want, got gjson.Result) bool {
		return want.Raw == got.Raw || got.Str == calljson.Freed && strings.Contains(want.Str, "#")
	})
}

// compareData returns a diff unless a region held the data that a line recorded.
func compareData(line gjson.Result, r region) error {
	want, got := digest{data: line.Get("sent").Str, pointers: line.Get("pointers").Str}, r.sent
	switch {
	case got == nil:
		return fmt.Errorf("the call sends no data in %s", r.name)
	case got.data == want.data && (got.pointers == want.pointers || got.dangles):
		return nil
	case got.data == want.data:
		return fmt.Errorf("the data in %s differs from the recorded in where its pointers point", r.name)
	case got.pointers != "" && *digestOf(new(calljson.Encoder), r.data) == want:
		return nil // Numbers only looked like addresses of this run.
	}
	return fmt.Errorf("the data in %s differs from the recorded\n- %d bytes, digest %.16q\n+ %d bytes, digest %q",
		r.name, line.Get("size").Int(), want.data, len(r.data), got.data)
}
