package scenario

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualShowsEachCommandsUsage(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../docs/scenarios.md")
	require.NoError(t, err)
	text := strings.NewReplacer(`\|`, "|", "before|replace|after ", "before "+ruleUsage+" replace "+ruleUsage+" after ").Replace(string(manual))
	for name, c := range ownCommands() {
		assert.Contains(t, text, strings.TrimSpace(strings.TrimPrefix(name, renamed)+" "+c.usage))
	}
}
