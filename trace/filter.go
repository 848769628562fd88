package trace

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/internal/support/tracefile"
	"github.com/urmock/urmock/ur"
)

// Filter picks the records that meet all of its conditions. The zero Filter picks
// every record.
type Filter struct {
	// Kinds, unless empty, are the kinds to pick.
	Kinds []Kind
	// Functions, unless empty, picks only calls, to these entry points.
	Functions []ur.Function
	// Object, unless empty, is a name such as "usm#2" that a record must mention.
	Object string
	// Failed picks only the calls and commands that failed.
	Failed bool
	// During, unless empty, picks only what stands from a mark of that name up to the next mark.
	During string
}

// Apply returns the records that f picks.
func (f Filter) Apply(records Records) Records {
	return func(yield func(*Record, error) bool) {
		mark := ""
		for r, err := range records {
			if err == nil && r.Kind == KindMark {
				mark = r.Mark
			}
			if (err != nil || f.picks(r, mark)) && !yield(r, err) {
				return
			}
		}
	}
}

// picks reports whether f picks a record that stands under a mark.
func (f Filter) picks(r *Record, mark string) bool {
	return (f.During == "" || f.During == mark) &&
		(len(f.Kinds) == 0 || slices.Contains(f.Kinds, r.Kind)) &&
		(len(f.Functions) == 0 || r.Kind == KindCall && slices.Contains(f.Functions, r.Function)) &&
		(!f.Failed || r.Result != ur.Success) &&
		(f.Object == "" || r.mentions(f.Object))
}

// mentions reports whether the record names an object, such as "usm#2", or a place in it.
func (r *Record) mentions(name string) bool {
	// Most records lack the name altogether, which is quicker to see.
	return strings.Contains(r.JSON, name) && slices.Contains(slices.Collect(calljson.Objects(r.JSON)), name)
}

// Copy writes the records as a trace. If they end in an error, it is left truncated.
func Copy(w io.Writer, records Records) error {
	out := bufio.NewWriterSize(w, bufferSize)
	log := tracefile.New(out)
	err := each(records, func(r *Record) error {
		log.Write(append(append(out.AvailableBuffer(), r.JSON...), '\n'))
		return nil
	})
	if err == nil {
		err = log.Close()
	}
	return cmp.Or(out.Flush(), err)
}
