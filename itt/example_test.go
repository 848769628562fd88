package itt_test

import (
	"fmt"

	"github.com/urmock/urmock/itt"
)

func ExampleSubscriber() {
	var showAtomics itt.Subscriber = func(e itt.Event) {
		if e.Kind == itt.AtomicStart {
			fmt.Printf("work-item %d: %s+%d\n", e.Item, e.Object, e.Offset)
		}
	}

	// A simulated device makes such calls while a kernel runs.
	showAtomics(itt.Event{Kind: itt.Start, Item: 3})
	showAtomics(itt.Event{Kind: itt.AtomicStart, Item: 3, Object: "usm#1", Offset: 8, Op: itt.Update})
	// Output: work-item 3: usm#1+8
}
