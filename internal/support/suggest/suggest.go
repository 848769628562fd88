// Package suggest words the error for a mistyped name.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestName bounds the work spent on text that cannot be a typing slip.
const longestName = 128

// Unknown returns an error that says name is no known what, and offers the
// nearest of known.
func Unknown(what, name string, known []string) error {
	if len(name) > longestName || len(known) == 0 {
		return fmt.Errorf("unknown %s %.*q", what, longestName, name)
	}
	nearest, least := "", 0
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if nearest == "" || distance < least {
			nearest, least = candidate, distance
		}
	}
	return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, nearest)
}
