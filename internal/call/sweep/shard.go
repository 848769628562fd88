package sweep

import (
	"fmt"
	"strconv"
	"strings"
)

// Shard is one job's part of the work: part Index of Count, from 1. The zero Shard
// is all of it.
type Shard struct{ Index, Count int }

// ParseShard reads "2/4".
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(strings.TrimSpace(text), "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return Shard{}, fmt.Errorf("bad shard %q: want I/N with I from 1 to N, such as 2/4", text)
	}
	return Shard{index, count}, nil
}

// Has reports whether the case with that number, which is not negative, is the shard's.
func (s Shard) Has(number int) bool { return s.Count == 0 || number%s.Count == s.Index-1 }

// HasFault reports whether f is the shard's. That depends on f alone, so jobs agree
// even if their clean runs made the calls in different orders.
func (s Shard) HasFault(f Fault) bool { return s.Has(int(f.Function) + f.Occurrence + int(f.Err)) }
