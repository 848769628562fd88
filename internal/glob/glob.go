// Package glob matches names against patterns in which * stands for any text.
//
// Nothing else is special, because C++ names are full of brackets and paths of slashes.
package glob

import "strings"

// Match reports whether pattern matches the whole of name.
func Match(pattern, name string) bool {
	first, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return name == pattern
	}
	name, ok := strings.CutPrefix(name, first)
	for ok {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}
