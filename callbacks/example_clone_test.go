package callbacks_test

import (
	"fmt"

	"github.com/urmock/urmock/callbacks"
)

func ExampleClone() {
	type link struct {
		Data []byte
		Next *link
	}
	original := &link{Data: []byte("kept")}
	original.Next = original

	kept := callbacks.Clone(original)
	copy(original.Data, "lost")
	fmt.Printf("%s %v\n", kept.Data, kept.Next == kept)
	// Output: kept true
}
