// Package glob matches names against patterns as the sanitizers' suppressions do. A
// pattern may match anywhere; * stands for any text, ^ for the start and $ for the end.
//
// Nothing else is special, because C++ names are full of brackets and paths of slashes.
package glob

import "strings"

// Match reports whether pattern matches name.
func Match(pattern, name string) bool {
	pattern, atStart := strings.CutPrefix(pattern, "^")
	if !atStart {
		pattern = "*" + pattern
	}
	pattern, atEnd := strings.CutSuffix(pattern, "$")
	if !atEnd {
		pattern += "*"
	}
	first, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return name == pattern
	}
	name, ok := strings.CutPrefix(name, first)
	for ok {
		var part string
		part, rest, wild = strings.Cut(rest, "*")
		if !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}
