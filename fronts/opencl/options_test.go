package opencl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/compute/clc"
)

// FuzzOptions checks that any text can be quoted into one word, and that no text brings
// clang an argument that is not an option.
func FuzzOptions(f *testing.F) {
	for _, seed := range []string{"", `-D V="1 + 2"`, `-I a\ b -DC='\n' "`, `-D "" @file`, "\xff\t\\\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		words, ok := clc.SplitOptions(`"` + strings.ReplaceAll(text, `"`, `\"`) + `."`)
		assert.True(t, ok)
		assert.Equal(t, []string{text + "."}, words)

		arguments, _ := options(text).forClang()
		for _, argument := range arguments {
			assert.Regexp(t, `(?s)^-(w$|Werror$|cl-|[DI].)`, argument)
		}
	})
}
