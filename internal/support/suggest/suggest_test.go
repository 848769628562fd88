package suggest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/support/suggest"
)

func TestOnlyNamesOfUpTo128BytesGetASuggestion(t *testing.T) {
	t.Parallel()
	name, known := strings.Repeat("b", 128), []string{"a", "BBB"}
	assert.EqualError(t, suggest.Unknown("word", name, known), `unknown word "`+name+`"; did you mean "BBB"?`)
	assert.EqualError(t, suggest.Unknown("word", name+"c", known), `unknown word "`+name+`"`)
}

func TestOnlyANameThatIsAlikeIsSuggested(t *testing.T) {
	t.Parallel()
	kinds := []string{"hang", "leak", "data-race", "double-free", "use-after-free", "panic", "deadlock", "unsupported", "out-of-bounds"}
	for name, want := range map[string]string{
		"laek":          `; did you mean "leak"?`,
		"race":          `; did you mean "data-race"?`,
		"memory-leak":   `; did you mean "leak"?`,
		"OUT_OF_BOUNDS": `; did you mean "out-of-bounds"?`,
		"overflow":      "",
		"":              "",
	} {
		assert.EqualError(t, suggest.Unknown("kind", name, kinds), `unknown kind "`+name+`"`+want)
	}
	assert.EqualError(t, suggest.Unknown("level", "error", []string{"off", "warn", "fail"}), `unknown level "error"; the choices are ["off" "warn" "fail"]`)
}
