package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/calljson"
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
		if calljson.Canonical(wanted[name].Raw) != calljson.Canonical(given[name].Raw) {
			differing = append(differing, fmt.Sprintf("%q", name))
		}
	}
	if differing == nil {
		return nil
	}
	return fmt.Errorf("the call differs from the recorded one in %s\n- %v\n+ %v", strings.Join(differing, ", "), recorded, made)
}
