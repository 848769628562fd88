package main

import (
	"regexp"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	t.Parallel()
	invocation, word := regexp.MustCompile(`urmock ((?:\w#|[^|>)#\n])+)`), regexp.MustCompile(`'[^']*'|\S+`)
	for commands := []*cobra.Command{newRootCommand()}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		assert.Contains(t, commands[0].Example, commands[0].CommandPath())
		for _, example := range invocation.FindAllStringSubmatch(commands[0].Example, -1) {
			cmd, args, err := newRootCommand().Find(word.FindAllString(example[1], -1))
			require.NoError(t, err, example[0])
			require.NoError(t, cmd.ParseFlags(args), example[0])
			assert.NoError(t, cmd.ValidateArgs(cmd.Flags().Args()), example[0])
		}
	}
}
