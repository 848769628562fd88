//go:build native

package native_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSYCLNativeCommandsRunInOrder(t *testing.T) {
	t.Parallel()
	program := compile(t, "level_zero/native_command.cpp", "-O0 -Wno-missing-field-initializers -lze_loader")
	for _, schedule := range []string{"late", "eager", "random:1"} {
		assert.Equal(t, result{stdout: "queue: 1\ngraph: 6\n"}, runWith(t, nil, "--leaks=all", "--schedule", schedule, program), schedule)
	}
	assert.Contains(t, runWith(t, nil, program, "unordered").kinds(), "data-race")
}
