package glob_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/support/glob"
)

func TestMatchAgreesWithRegularExpressions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`\^?[a/*\[]{0,5}\$?`).Draw(t, "pattern")
		name := rapid.StringMatching(`[a/\[]{0,5}`).Draw(t, "name")
		same := regexp.MustCompile(strings.NewReplacer("*", ".*", "[", `\[`).Replace(pattern))
		assert.Equal(t, same.MatchString(name), glob.Match(pattern, name))
	})
}
