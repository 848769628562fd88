package suggest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/support/suggest"
)

func TestOnlyNamesOfUpTo128BytesGetASuggestion(t *testing.T) {
	t.Parallel()
	name, known := strings.Repeat("b", 128), []string{"a", "B"}
	assert.EqualError(t, suggest.Unknown("word", name, known), `unknown word "`+name+`"; did you mean "B"?`)
	assert.EqualError(t, suggest.Unknown("word", name+"c", known), `unknown word "`+name+`"`)
}
