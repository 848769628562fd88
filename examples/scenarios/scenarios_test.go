// Package scenarios_test runs the scripts in this folder, which are the tutorial
// for docs/scenarios.md.
package scenarios_test

import (
	"testing"

	"github.com/urmock/urmock/scenario"
)

func TestScenarios(t *testing.T) { scenario.Options{Strict: true}.Test(t, ".") }
