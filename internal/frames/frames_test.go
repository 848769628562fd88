package frames_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/frames"
)

func TestOnlyPlumbingIsHidden(t *testing.T) {
	t.Parallel()
	shown := frames.OfUser([]finding.Frame{
		{Function: "github.com/urmock/urmock/urmock.(*Mock).QueueCreate", File: "mock_gen.go"},
		{Function: "runtime.example/gpu.Open"},
		{Function: "example.com/app/runtime.(*Queue).Submit"},
		{Function: "sync.(*Once).Do"},
		{Function: "main.run.func1"},
		{Function: "testing/synctest.testingSynctestTest"},
		{Function: "runtime.goexit"},
	})
	assert.Equal(t, []finding.Frame{{Function: "gpu.Open"}, {Function: "runtime.(*Queue).Submit"}, {Function: "main.run.func1"}}, shown)
}
