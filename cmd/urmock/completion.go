package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
)

func newCompletionCommand() *cobra.Command {
	shells := []string{"bash", "fish", "powershell", "zsh"}
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, fish, powershell or zsh",
		Example: `  source <(urmock completion bash)
  urmock completion fish > ~/.config/fish/completions/urmock.fish
  urmock completion zsh > "${fpath[1]}/_urmock"`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root, out := cmd.Root(), cmd.OutOrStdout(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			case "zsh":
				return root.GenZshCompletion(out)
			}
			return suggest.Unknown("shell", args[0], shells)
		},
	}
}

// completer returns what may replace the word that is being typed.
type completer func(word string) ([]string, cobra.ShellCompDirective)

func (c completer) complete(_ *cobra.Command, _ []string, word string) ([]string, cobra.ShellCompDirective) {
	return c(word)
}

const (
	finished   = cobra.ShellCompDirectiveNoFileComp
	unfinished = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
)

// addCompletions covers the arguments and flags of a command and of those below it.
func addCompletions(cmd *cobra.Command) {
	if c := argumentCompleter(cmd); c != nil {
		cmd.ValidArgsFunction = c.complete
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		// The only error is for a flag that has a completer of its own.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, flagCompleter(flag).complete)
	})
	for _, child := range cmd.Commands() {
		addCompletions(child)
	}
}

func argumentCompleter(cmd *cobra.Command) completer {
	switch path := cmd.CommandPath(); {
	case path == "urmock kernel":
		return files("sim")
	case path == "urmock test":
		return files("txtar")
	case strings.HasPrefix(path, "urmock trace "):
		return files("jsonl")
	case path == "urmock files":
		return func(word string) ([]string, cobra.ShellCompDirective) { return oneOf(filePaths()...)(word) }
	case path == "urmock devices", path == "urmock version":
		return oneOf()
	}
	return nil
}

func flagCompleter(flag *pflag.Flag) completer {
	switch flag.Name {
	case "profile":
		return completeProfile
	case "schedule":
		return completeSchedule
	case "fail":
		return completeFault
	case "via":
		return oneOf(runtimes.ViaNames()...)
	case "leaks":
		return oneOf("memory", "all")
	case "level":
		return listOf(completeLevel)
	case "kind":
		return listOf(oneOf(names(trace.Kinds())...))
	case "call", "sweep-only", "sweep-except":
		return listOf(completeEntryPoint)
	case "trace":
		return files("jsonl")
	case "report":
		return files("json")
	case "html":
		return files("html")
	case "junit":
		return files("xml")
	}
	// The help says what the other flags take.
	if placeholder, _ := pflag.UnquoteUsage(flag); slices.Contains([]string{"file", "folder", "library"}, placeholder) {
		return func(string) ([]string, cobra.ShellCompDirective) { return nil, cobra.ShellCompDirectiveDefault }
	}
	return oneOf()
}

func files(extensions ...string) completer {
	return func(string) ([]string, cobra.ShellCompDirective) {
		return extensions, cobra.ShellCompDirectiveFilterFileExt
	}
}

func oneOf(choices ...string) completer {
	return func(word string) ([]string, cobra.ShellCompDirective) { return matching(word, choices), finished }
}

// listOf completes the last of the items that commas separate.
func listOf(item completer) completer {
	return func(word string) ([]string, cobra.ShellCompDirective) {
		last := strings.LastIndexByte(word, ',') + 1
		choices, directive := item(word[last:])
		return surround(word[:last], choices, ""), directive
	}
}

// completeProfile lists files itself while a name fits, as a shell does not mix the two.
func completeProfile(word string) ([]string, cobra.ShellCompDirective) {
	extensions := []string{"yaml", "yml", "json"}
	named := matching(word, profile.Names())
	if len(named) == 0 {
		return files(extensions...)(word)
	}
	for _, extension := range extensions {
		beside, _ := filepath.Glob(word + "*." + extension) // The start of a name is a good pattern.
		named = append(named, beside...)
	}
	return named, finished
}

func completeSchedule(word string) ([]string, cobra.ShellCompDirective) {
	if strings.HasPrefix(word, "r") {
		return matching(word, []string{"random:"}), unfinished
	}
	return oneOf("late", "eager", "random:")(word)
}

func completeEntryPoint(word string) ([]string, cobra.ShellCompDirective) {
	return matching(word, names(ur.AllFunctions())), finished
}

// completeFault takes ENTRY:N:ERROR a part at a time, and offers the errors that the
// specification lists for the entry point, and the two that drivers give besides.
func completeFault(word string) ([]string, cobra.ShellCompDirective) {
	parts := strings.Split(word, ":")
	if len(parts) == 1 {
		return matching(word, surround("", names(ur.AllFunctions()), ":")), unfinished
	}
	function, err := ur.ParseFunction(parts[0])
	switch {
	case err != nil:
		return nil, finished
	case len(parts) == 2 && parts[1] == "":
		return []string{word + "1:"}, unfinished
	case len(parts) == 2:
		return []string{word + ":"}, unfinished
	}
	var faults []string
	results := slices.Concat(function.Errors(), []ur.Result{ur.ErrOutOfDeviceMemory, ur.ErrDeviceLost})
	for _, result := range slices.Compact(slices.Sorted(slices.Values(results))) {
		name, _ := result.MarshalText() // It cannot fail.
		faults = append(faults, fmt.Sprintf("%s:%s:%s", parts[0], parts[1], name))
	}
	return matching(word, faults), finished
}

func completeLevel(word string) ([]string, cobra.ShellCompDirective) {
	if kind, _, hasKind := strings.Cut(word, "="); hasKind {
		return matching(word, surround(kind+"=", []string{"off", "warn", "fail"}, "")), finished
	}
	return matching(word, surround("", append(names(finding.Kinds()), "all"), "=")), unfinished
}

func matching(word string, choices []string) []string {
	return slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
		return !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(word))
	})
}

func surround(before string, words []string, after string) (all []string) {
	for _, word := range words {
		all = append(all, before+word+after)
	}
	return all
}

func names[T any](values []T) (all []string) {
	for _, value := range values {
		all = append(all, fmt.Sprint(value))
	}
	return all
}
