package zeabi

import (
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// A size within its limit gets as far as the null handles.
func TestSizesHaveLimits(t *testing.T) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	address := func(p unsafe.Pointer) uintptr {
		pinner.Pin(p)
		return uintptr(ur.PtrTo(unsafe.Slice((*byte)(p), 1)).Addr())
	}
	s := &Server{API: ze.New(urmock.New(t))}
	setArgument, createModule := serve(s, "zeKernelSetArgumentValue"), serve(s, "zeModuleCreate")
	value := address(unsafe.Pointer(new([front.MaxArgumentSize]byte)))
	assert.Equal(t, ze.ErrInvalidNullHandle, setArgument(0, 0, front.MaxArgumentSize, value))
	assert.Equal(t, ze.ErrInvalidKernelArgumentSize, setArgument(0, 0, front.MaxArgumentSize+1, value))

	for size, want := range map[int]ze.Result{spirv.MaxModuleSize: ze.ErrInvalidNullHandle, spirv.MaxModuleSize + 1: ze.ErrInvalidSize} {
		// Its words are the type, pNext, the format, the size, and three pointers.
		desc := [7]int{3: size}
		assert.Equal(t, want, createModule(0, 0, address(unsafe.Pointer(&desc)), value, 0))
	}
}
