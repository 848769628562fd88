package calljson

import (
	"iter"
	"strings"
)

// Objects yields the name of each object that a line of a trace mentions, such as "usm#2" for the
// string "usm#2+16[64]". A name may come more than once.
func Objects(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text := range strings.SplitSeq(line, `"`) {
			hash := strings.IndexByte(text, '#')
			if hash < 0 {
				continue
			}
			if end := strings.IndexAny(text[hash:], "+-["); end >= 0 {
				text = text[:hash+end]
			}
			if !yield(text) {
				return
			}
		}
	}
}
