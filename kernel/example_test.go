package kernel_test

import (
	"fmt"

	"github.com/urmock/urmock/kernel"
)

// Each work-group adds up its elements, and its first work-item adds that to the total.
func ExampleNew() {
	sum := kernel.New("sum", func(it *kernel.Item, args struct {
		Scale     float32
		In, Total kernel.Global[float32]
	},
	) {
		part := kernel.Reduce(it.Group(), args.In.Load(it.GlobalID(0)), kernel.Sum)
		if it.LocalID(0) == 0 {
			kernel.AtomicAt(args.Total, 0, kernel.Relaxed).Add(args.Scale * part)
		}
	}, kernel.GroupSize(64, 1, 1))

	for _, param := range sum.Info().Params {
		fmt.Println(param.Name, param.Kind, param.Size)
	}
	// Output:
	// Scale value 4
	// In pointer 8
	// Total pointer 8
}
