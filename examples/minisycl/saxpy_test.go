package minisycl_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/examples/minisycl"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// image is not SPIR-V, so on the simulator it has the kernels below.
var image = &minisycl.Image{IL: []byte("Go kernels"), Options: "-O2"}

var kernels = urmock.WithKernels(
	kernel.New("saxpy", func(it *kernel.Item, args struct {
		A    float32
		X, Y kernel.Global[float32]
	},
	) {
		i := it.GlobalID(0)
		args.Y.Store(i, args.A*args.X.Load(i)+args.Y.Load(i))
	}),
	kernel.New("double", func(it *kernel.Item, args struct{ Data kernel.Global[int32] }) {
		i := it.GlobalID(0)
		args.Data.Store(i, 2*args.Data.Load(i))
	}),
)

// saxpy is a whole program: it computes 2x + y, and checks the result.
func saxpy(api ur.API) error { return saxpyFrom(image, api) }

func saxpyFrom(image *minisycl.Image, api ur.API) (err error) {
	const items = 256
	runtime, err := minisycl.Open(api)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runtime.Close()) }()

	q, err := runtime.NewQueue(minisycl.AnyDevice)
	if err != nil {
		return err
	}
	x, xErr := minisycl.NewBuffer(q, slices.Repeat([]float32{3}, items))
	y, yErr := minisycl.NewBuffer(q, slices.Repeat([]float32{1}, items))
	k, kernelErr := q.Kernel(image, "saxpy")
	if err := errors.Join(xErr, yErr, kernelErr); err != nil {
		return err
	}
	if err := q.Launch(k, items, minisycl.Value[float32](2), x.Reads(), y.Writes()); err != nil {
		return err
	}
	result, err := y.Read()
	if err == nil && !slices.Equal(result, slices.Repeat([]float32{7}, items)) {
		return fmt.Errorf("saxpy gave %v", result)
	}
	return err
}

func Example() {
	m := urmock.Open(kernels)
	fmt.Println("error:", saxpy(m))
	fmt.Println("launches:", m.On.EnqueueKernelLaunch.Count())
	fmt.Println("findings:", m.Close())
	// Output:
	// error: <nil>
	// launches: 1
	// findings: <nil>
}

// The helpers below keep the tests short.

func open(t *testing.T, api ur.API) *minisycl.Runtime {
	t.Helper()
	runtime, err := minisycl.Open(api)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, runtime.Close()) })
	return runtime
}

func newQueue(t *testing.T, api ur.API) *minisycl.Queue {
	t.Helper()
	q, err := open(t, api).NewQueue(minisycl.AnyDevice)
	require.NoError(t, err)
	return q
}

func newBuffer[T minisycl.Number](t *testing.T, q *minisycl.Queue, data ...T) *minisycl.Buffer[T] {
	t.Helper()
	b, err := minisycl.NewBuffer(q, data)
	require.NoError(t, err)
	return b
}

func build(t *testing.T, q *minisycl.Queue, name string) *minisycl.Kernel {
	t.Helper()
	k, err := q.Kernel(image, name)
	require.NoError(t, err)
	return k
}

func read[T minisycl.Number](t *testing.T, b *minisycl.Buffer[T]) []T {
	t.Helper()
	data, err := b.Read()
	require.NoError(t, err)
	return data
}
