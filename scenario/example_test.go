package scenario_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/urmock/urmock/scenario"
)

func ExampleOptions_Run() {
	folder, err := os.MkdirTemp("", "scenarios")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	const script = `
urContextCreate gpu -> context
urContextGetInfo context NUM_DEVICES == 1
urContextRelease context
`
	_ = os.WriteFile(filepath.Join(folder, "context.txtar"), []byte(script), 0o600)

	scenarios, _ := scenario.Find(folder)
	for _, s := range scenarios {
		result := scenario.Options{}.Run(context.Background(), s)
		fmt.Println(result.Name, result.Outcome == scenario.Passed)
	}
	// Output: context true
}
