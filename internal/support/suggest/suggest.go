// Package suggest words the error for a mistyped name.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// longestName bounds the work spent on text that cannot be a typing slip.
	longestName = 128
	// mostListed is the most choices that an error lists.
	mostListed = 8
)

// Unknown returns an error that says name is no known what. It offers the one of known that
// name resembles. If there is none, it lists them all, unless they are many.
func Unknown(what, name string, known []string) error {
	if len(name) > longestName || len(known) == 0 {
		return fmt.Errorf("unknown %s %.*q", what, longestName, name)
	}
	if meant, ok := Nearest(name, known); ok {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, meant)
	}
	if len(known) <= mostListed {
		return fmt.Errorf("unknown %s %q; the choices are %q", what, name, known)
	}
	return fmt.Errorf("unknown %s %q", what, name)
}

// Nearest returns the nearest of the candidates of which name is a misspelling or a part.
func Nearest(name string, candidates []string) (nearest string, ok bool) {
	if len(name) > longestName {
		return "", false
	}
	name = strings.ToLower(name)
	least := 0
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		// Swapping two letters takes two edits, and longer names have room for more slips.
		isMisspelt := distance <= max(2, len(name)/3) && distance < len(lower)
		isPart := min(len(name), len(lower)) >= 3 && (strings.Contains(lower, name) || strings.Contains(name, lower))
		if (isMisspelt || isPart) && (!ok || distance < least) {
			nearest, least, ok = candidate, distance, true
		}
	}
	return nearest, ok
}
