package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/compute/simfile"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/tally"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/smallheap"
)

// kernelJob is one run of "urmock kernel".
type kernelJob struct {
	inspection

	path         string
	buildOptions string
	debug        bool
	// stepBudget is zero unless it was given.
	stepBudget uint64
	dumps      []string
	// book is nil unless the launch is counted.
	book *tally.Book

	stdout, stderr io.Writer
	// meter is nil unless progress is shown.
	meter *launch.Meter
}

func newKernelCommand() *cobra.Command {
	var job kernelJob
	command := &cobra.Command{
		Use:   "kernel FILE.sim",
		Short: "Run one kernel with every check on",
		Long: `Run the kernel that a launch file in Oclgrind's format describes, with every check on,
and print the buffers that it marks with dump. The program may be OpenCL C or SPIR-V.
See docs/command.md.

Or repeat a launch that 'urmock run --capture' has saved, and say whether the result is
the same. See docs/capture.md.`,
		Example: `  urmock kernel scale.sim
  urmock kernel --build-options '-O2 -DN=4' matmul.sim
  urmock kernel --debug scan.sim
  urmock kernel --dump 'usm#1:float' capture.sim`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.path, job.stdout, job.stderr = args[0], cmd.OutOrStdout(), cmd.ErrOrStderr()
			// Nearly all that a launch allocates stays in use until it ends.
			smallheap.Allow(16 << 20)
			if canShowLaunches() && !job.debug {
				job.meter = launch.NewMeter(new(launchLine))
			}
			recorder := job.recorder()
			if recorder != nil {
				job.book = new(tally.Book)
				friend.Of(recorder).Follow(job.book.Profile)
			}
			return job.conclude(cmd, recorder, job.path, job.run(cmd.Context()))
		},
	}
	command.Flags().StringVar(&job.buildOptions, "build-options", "", "clang's `options` for OpenCL C, such as '-O2 -DN=4'")
	command.Flags().Uint64Var(&job.stepBudget, "step-budget", 0,
		fmt.Sprintf("`steps` after which a work-group counts as hung (default %d, or a capture's own)", launch.DefaultStepBudget))
	command.Flags().StringArrayVar(&job.dumps, "dump", nil, "print an allocation after a captured launch, given as `NAME:TYPE` (repeatable)")
	job.html.define(command.Flags())
	defineDebug(command.Flags(), &job.debug)
	job.coverage.define(command.Flags())
	return command
}

func (j *kernelJob) run(ctx context.Context) error {
	if err := j.keep(j.path); err != nil {
		return err
	}
	file, err := fileio.Open(j.path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, _ := file.Peek(capture.SniffSize) // The file may be shorter, and any other error comes again.
	switch {
	case capture.Recognize(start):
		return j.replay(file)
	case len(j.dumps) > 0:
		return fmt.Errorf("--dump is for a captured launch; in %s, put dump in an argument's header", j.path)
	}
	return j.runDescribed(ctx, file)
}

// runDescribed runs a launch file in Oclgrind's format.
func (j *kernelJob) runDescribed(ctx context.Context, from *fileio.Input) error {
	text, err := from.ReadAll(simfile.MaxFileSize)
	if err != nil {
		return err
	}
	file, err := simfile.Parse(j.path, text)
	if err != nil {
		return err
	}
	module, err := j.loadProgram(ctx, file.Program)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", j.path, file.ProgramLine, err)
	}
	kernel, err := findKernel(module, file.Kernel)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", j.path, file.KernelLine, err)
	}
	params, err := describeParams(kernel)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", j.path, file.KernelLine, err)
	}
	args, err := file.Args(params)
	if err != nil {
		return err
	}
	return j.launch(file, module.Only(kernel), args)
}

// loadProgram looks beside the launch file and then, as Oclgrind does, in the current folder.
func (j *kernelJob) loadProgram(ctx context.Context, path string) (*spirv.Module, error) {
	if !filepath.IsAbs(path) {
		if beside := filepath.Join(filepath.Dir(j.path), path); exists(beside) || !exists(path) {
			path = beside
		}
	}
	if err := j.keep(path); err != nil {
		return nil, err
	}
	program, err := fileio.Read(path, spirv.MaxModuleSize)
	if err != nil {
		return nil, err
	}
	if !spirv.HasMagic(program) && !strings.EqualFold(filepath.Ext(path), ".spv") {
		options, closed := clc.SplitOptions(j.buildOptions)
		if !closed {
			return nil, fmt.Errorf("--build-options %s: a quote is not closed", j.buildOptions)
		}
		if j.debug {
			var dropped []string
			options, dropped = forDebugging(options)
			if len(dropped) > 0 {
				_, _ = fmt.Fprintf(j.stderr, "note: --debug compiles with -O0 -g, and not with %s\n", strings.Join(dropped, " "))
			}
		}
		program, err = compile(ctx, clc.Source{Path: path, Text: program, Options: options})
		if err != nil {
			return nil, err
		}
	} else if j.buildOptions != "" {
		return nil, fmt.Errorf("%s is compiled already, so --build-options cannot apply", path)
	}
	module, err := spirv.Parse(program)
	if err == nil && spirv.AsksToFlushDenormals(j.buildOptions) {
		module, err = module.FlushingDenormals()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return module, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func compile(ctx context.Context, source clc.Source) ([]byte, error) {
	compiler, err := clc.FindCached()
	if err != nil {
		return nil, err
	}
	return compiler.Compile(ctx, source)
}

// findKernel takes a kernel's symbol or, for one from C++, the name in its source.
func findKernel(module *spirv.Module, name string) (*spirv.Kernel, error) {
	var names []string
	for _, kernel := range module.Kernels {
		names = append(names, kernel.Name)
	}
	if i := kernelname.Find(name, names); i >= 0 {
		return module.Kernels[i], nil
	}
	return nil, fmt.Errorf("the program has no kernel %q; it has %q", name, names)
}
