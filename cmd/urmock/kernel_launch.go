package main

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/simfile"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// defaultSubGroupSize applies to a kernel that requires none.
const defaultSubGroupSize = 32

// launch runs the module's one kernel, and prints its output, the dumps and the findings.
func (j *kernelJob) launch(file *simfile.File, module *spirv.Module, args []simfile.Arg) error {
	var space memory.Space
	program, err := exec.Build(&space, client.KernelRules, nil, module)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", j.path, file.KernelLine, err)
	}
	kernel := program.Kernels()[0]
	l := launch.Launch{
		Dims: 3, GlobalSize: file.GlobalSize, LocalSize: file.LocalSize,
		SubGroupSize: cmp.Or(kernel.Info().SubGroupSize, defaultSubGroupSize),
		Args:         make([]launch.Arg, len(args)), Space: &space, StepBudget: j.stepBudget, Output: j.stdout,
	}
	if err := checkGroupSize(kernel.Info(), &l); err != nil {
		return fmt.Errorf("%s:%d: %w", j.path, file.LocalSizeLine, err)
	}
	for i := range args {
		l.Args[i], err = bindArg(&space, &args[i])
		if err != nil {
			return err
		}
	}
	outcome, err := j.execute(program, &l)
	if err != nil {
		return err
	}
	for i := range args {
		arg, view := &args[i], l.Args[i].View
		for _, touched := range outcome.Footprint {
			if touched.Block == view.Block {
				outcome.Findings = append(outcome.Findings, forbiddenAccesses(arg, kernel.Info().Params[i], touched)...)
			}
		}
		if err := j.dump(arg, view); err != nil {
			return err
		}
	}
	j.html.addLaunch(j.path, outcome.Findings, false)
	return reportFindings(j.stderr, outcome.Findings)
}

// execute runs the program's first kernel. Launch files of both formats come through here.
func (j *kernelJob) execute(program *exec.Program, l *launch.Launch) (*launch.Outcome, error) {
	output, outcome := bufio.NewWriter(l.Output), new(launch.Outcome)
	l.Output = output
	if j.debug {
		l.Debugger = newKernelDebugger()
	}
	if j.book != nil {
		program.CountIn(j.book)
	}
	j.meter.Run(program.Kernels()[0], l, outcome)
	return outcome, output.Flush()
}

func checkGroupSize(kernel *launch.Info, l *launch.Launch) error {
	if kernel.GroupSize != [3]uint64{} && kernel.GroupSize != l.LocalSize {
		return fmt.Errorf("the kernel requires a work-group size of %d", kernel.GroupSize)
	}
	for dim, rest := range l.Remainder() {
		if rest != 0 && !kernel.NonUniform {
			return fmt.Errorf("work-group size %d does not divide global size %d, which needs OpenCL C 2.0 or later (-cl-std=CL2.0)",
				l.LocalSize[dim], l.GlobalSize[dim])
		}
	}
	return nil
}

func (j *kernelJob) dump(arg *simfile.Arg, view memory.View) error {
	if !arg.Dump {
		return nil
	}
	guessed, err := arg.Print(j.stdout, view)
	if guessed && err == nil {
		_, err = fmt.Fprintf(j.stderr, "note: %[1]s is dumped as %[2]s, since the module does not give its sign; "+
			"put %[2]s or u%[2]s in its header\n", arg.Name, arg.Type)
	}
	return err
}
