package finding_test

import (
	"fmt"

	"github.com/urmock/urmock/finding"
)

func ExampleFinding() {
	fmt.Println(finding.Finding{
		Kind:    finding.UseAfterFree,
		Message: "urQueueFinish: queue#1 was already released",
		Notes: []finding.Note{{
			Text:  "queue#1 was released at",
			Stack: []finding.Frame{{Function: "app.(*Queue).Close", File: "queue.go", Line: 41}},
		}},
		Repeats: 2,
	})
	// Output:
	// urmock: use-after-free: urQueueFinish: queue#1 was already released (3 times)
	//     queue#1 was released at
	//         queue.go:41 (app.(*Queue).Close)
}
