//go:build amd64 || arm64

package framepointer_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/support/framepointer"
)

//go:noinline
func bothWays() (read, unwound uintptr) {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	return framepointer.ReturnAddress(), pc[0]
}

func TestTheAddressIsTheOneThatTheRuntimeFinds(t *testing.T) {
	t.Parallel()
	read, unwound := bothWays()
	assert.Equal(t, unwound, read)
}
