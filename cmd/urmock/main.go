// Command urmock runs programs, scenarios and kernels on a simulated GPU, and
// reports the misuse that real hardware hides. See docs/command.md.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/urmock/urmock/finding"
	_ "github.com/urmock/urmock/internal/process/addresslimit" // For running under ulimit -v.
	"github.com/urmock/urmock/internal/support/version"
)

// exitStatus is an error that only ends the process: the command has said why.
// Any other error is printed, and ends it with statusUsage.
type exitStatus int //nolint:errname // it reads as a status wherever it is used

//nolint:errname // as above
const (
	statusFailed   exitStatus = 1  // a scenario failed, or coverage is too low
	statusUsage    exitStatus = 2  // bad usage or input
	statusFindings exitStatus = 66 // as with Go's race detector
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	command, err := newRootCommand().ExecuteC()
	if err == nil {
		return
	}
	status, explained := errors.AsType[exitStatus](err)
	if !explained {
		status = statusUsage
		command.PrintErrf("%s: %v\n", command.CommandPath(), err)
	}
	os.Exit(int(status))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "urmock",
		Short: "Test code that drives a GPU, without a GPU",
		Long: fmt.Sprintf(`Test code that drives a GPU, without a GPU.

Exit status: 0 clean, %d a scenario failed or coverage is too low, %d bad usage or input, %d findings.`,
			statusFailed, statusUsage, statusFindings),
		Example: `  urmock run -- ./solver input.mtx  # check a SYCL, OpenCL, Level Zero or HSA program
  urmock kernel scale.sim           # check one kernel
  urmock test scenarios             # run scenario scripts
  urmock devices --profile h100     # see the simulated machine`,
		Version:       fmt.Sprintf("%s (%s %s/%s)", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cmd.PrintErr(cmd.UsageString())
			return statusUsage
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		newDevicesCommand(),
		newKernelCommand(),
		newTraceCommand(),
		newCoverageCommand(),
		newTestCommand(),
		newRunCommand(),
		newFilesCommand(),
		newVersionCommand(),
		newCompletionCommand(),
	)
	addCompletions(root)
	return root
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  urmock version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "urmock version", cmd.Root().Version)
			return err
		},
	}
}

// reportFindings prints the findings, and returns statusFindings if there are any.
func reportFindings(stderr io.Writer, findings []finding.Finding) error {
	for _, f := range findings {
		if _, err := fmt.Fprintln(stderr, f.Error()); err != nil {
			return err
		}
	}
	if len(findings) > 0 {
		return statusFindings
	}
	return nil
}
