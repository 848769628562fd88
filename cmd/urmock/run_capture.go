package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/process/launcher"
)

// captureFlags are the flags of "urmock run" that save a launch.
type captureFlags struct{ launch, file string }

func (f *captureFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.launch, "capture", "", "save launch N of a kernel, given as `KERNEL[:N]`, for 'urmock kernel' to repeat")
	flags.StringVar(&f.file, "capture-file", "capture.sim", "the `file` that --capture writes")
}

// output returns the file that is to be written, or "".
func (f *captureFlags) output() string {
	if f.launch == "" {
		return ""
	}
	return f.file
}

// around calls run with any capture that was asked for in config, and then says what became of that.
// A missing capture fails a run that would otherwise pass.
func (f *captureFlags) around(cmd *cobra.Command, config *launcher.Config, run func() error) error {
	c, err := f.open(cmd.Flags())
	if err != nil {
		return err
	}
	config.Capture = c
	err = run()
	if c == nil {
		return err
	}
	done, missing := c.Close()
	switch {
	case missing == nil:
		remarks{cmd}.onCapture(done)
	case err == nil:
		return missing
	case isVerdict(err):
		cmd.PrintErrf("%s: %v\n", cmd.CommandPath(), missing)
	}
	return err
}

func (f *captureFlags) open(flags *pflag.FlagSet) (*launcher.Capture, error) {
	sweeps, _ := flags.GetBool("sweep")
	switch wanted := flags.Changed("capture"); {
	case !wanted && flags.Changed("capture-file"):
		return nil, errors.New("--capture-file needs --capture")
	case !wanted:
		return nil, nil
	case sweeps:
		return nil, errors.New("--capture is for one run, and --sweep makes many; repeat the one that matters with --fail")
	}
	choice, err := capture.ParseChoice(f.launch)
	if err != nil {
		return nil, fmt.Errorf("--capture: %w", err)
	}
	c, err := launcher.NewCapture(choice, f.file)
	if err != nil {
		return nil, fmt.Errorf("--capture-file: %w", err)
	}
	return c, nil
}

func (r remarks) onCapture(c launcher.Captured) {
	r.say("captured launch %d of kernel %q in %s; 'urmock kernel' repeats it", c.Number, c.Kernel, c.File)
	switch {
	case !c.Ended:
		r.say("%v ended during that launch, so the file has no result to compare with", c.Process)
	case c.Findings == 0 && c.Faulty != 0:
		r.say("that launch had no finding, but launch %d had", c.Faulty)
	}
}
