package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/internal/support/fileio"
)

// coverageFlags are those with which "run", "kernel" and "test" count what kernels do.
type coverageFlags struct {
	file, counts string
	minimum      minimum
}

func (f *coverageFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.file, "coverage", "", "write the line and branch counts of kernels to a `file` in lcov's format")
	f.minimum.define(flags, "coverage-")
	flags.StringVar(&f.counts, "counts", "", "write the instructions, bytes and barriers of each kernel and line to a `file`, or - to print them")
}

// finish is the part of [inspection.conclude] that is for these flags.
func (f *coverageFlags) finish(cmd *cobra.Command, profile *coverage.Profile, program string, result error) error {
	var err error
	switch f.counts {
	case "":
	case "-":
		err = profile.WriteCounts(cmd.OutOrStdout())
	default:
		err = fileio.Create(fileOfRun(f.counts, program), profile.WriteCounts)
	}
	if f.file != "" {
		err = errors.Join(err, profile.WriteFile(fileOfRun(f.file, program)))
	}
	if f.file != "" || f.minimum != (minimum{}) {
		cmd.PrintErr(profile.Summary())
	}
	return cmp.Or(err, result, f.minimum.check(cmd, profile))
}

// minimum is the coverage below which a command fails.
type minimum struct{ lines, branches percent }

func (m *minimum) define(flags *pflag.FlagSet, prefix string) {
	flags.Var(&m.lines, prefix+"min", "fail unless this `percent` of the kernels' lines has run")
	flags.Var(&m.branches, prefix+"min-branches", "fail unless this `percent` of the ways of their branches has been taken")
}

func (m minimum) check(cmd *cobra.Command, profile *coverage.Profile) (status error) {
	lines, branches := profile.Covered()
	if lines.Percent() < float64(m.lines) {
		remarks{cmd}.say("the coverage of lines is %v, below the minimum of %v%%", lines, &m.lines)
		status = statusFailed
	}
	// Lines that have no branch have missed none.
	if branches.Percent() < float64(m.branches) && (branches.All > 0 || lines.All == 0) {
		remarks{cmd}.say("the coverage of branches is %v, below the minimum of %v%%", branches, &m.branches)
		status = statusFailed
	}
	return status
}

// percent is a flag from 0 to 100.
type percent float64

func (p *percent) String() string { return strconv.FormatFloat(float64(*p), 'f', -1, 64) }
func (*percent) Type() string     { return "percent" }

func (p *percent) Set(text string) error {
	value, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil || value < 0 || value > 100 || math.IsNaN(value) {
		return errors.New("want a number from 0 to 100")
	}
	*p = percent(value)
	return nil
}

func newCoverageCommand() *cobra.Command {
	var (
		output string
		least  minimum
	)
	cmd := &cobra.Command{
		Use:   "coverage [flags] PATH...",
		Short: "Add up the kernel coverage of several runs",
		Long: `Add up the kernel coverage of several runs, such as the shards of a suite, and print
a summary. A path is a file in lcov's format, or a folder of files that end in .info.
See docs/coverage.md.`,
		Example: `  urmock coverage --min 90 --output all.info shard1.info shard2.info
  URMOCK_COVERAGE=$PWD/counts go test -count=1 ./... && urmock coverage counts`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			profile, err := readCoverage(paths, output)
			if err == nil && output != "" {
				err = profile.WriteFile(output)
			}
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), profile.Summary())
			}
			if err != nil {
				return err
			}
			return least.check(cmd, profile)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the sum to a `file` in lcov's format")
	least.define(cmd.Flags(), "")
	return cmd
}

// readCoverage adds up some tracefiles. An earlier output that lies in a folder is no input, or
// its counts would double each time.
func readCoverage(paths []string, output string) (*coverage.Profile, error) {
	earlier, _ := os.Stat(output)
	all := new(coverage.Profile)
	for _, path := range paths {
		names, err := tracefilesAt(path, earlier)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			profile, err := coverage.ReadFile(name)
			if err != nil {
				return nil, err
			}
			all.Merge(profile)
		}
	}
	return all, nil
}

func tracefilesAt(path string, except os.FileInfo) (names []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		name := filepath.Join(path, entry.Name())
		if info, _ := os.Stat(name); strings.EqualFold(filepath.Ext(name), ".info") && !os.SameFile(info, except) {
			names = append(names, name)
		}
	}
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s has no file that ends in .info", path)
	}
	return names, err
}
