package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/urmock/urmock/internal/page"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/trace"
)

// maxReportSize is the size of the largest report that is read.
const maxReportSize = 1 << 30

func (c *traceChoice) htmlCommand() *cobra.Command {
	var report, output string
	var tracefiles []string
	cmd := &cobra.Command{
		Use:   "html FILE...",
		Short: "Write one page with the timeline, and with findings and coverage if they are given",
		Long: `Write one page that needs no network, with a timeline for each trace. With --report and
no FILE, the traces are those that the report names. See docs/html.md.`,
		Example: `  urmock trace html run.jsonl > run.html
  urmock trace html --report run.json --coverage run.info -o run.html run.jsonl`,
		RunE: func(cmd *cobra.Command, files []string) error {
			for _, input := range slices.Concat(files, tracefiles, []string{report}) {
				if err := keepInput(input, output); err != nil {
					return err
				}
			}
			p, err := c.readPage(cmd, report, files)
			if err == nil && len(tracefiles) > 0 {
				p.Coverage, err = readCoverage(tracefiles, "")
			}
			switch {
			case err != nil:
				return err
			case output != "":
				return p.WriteFile(output)
			}
			return p.Write(cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&report, "report", "", "take the verdict and the findings from a `file` of 'urmock run --report'")
	cmd.Flags().StringArrayVar(&tracefiles, "coverage", nil, "colour the kernels' source by a `file` of --coverage (repeatable)")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the page to a `file`, and not to standard output")
	return cmd
}

func (c *traceChoice) readPage(cmd *cobra.Command, reportFile string, files []string) (page.Page, error) {
	open := func(file string) trace.Records {
		return func(yield func(*trace.Record, error) bool) {
			for r, err := range c.open(cmd, file) {
				_ = warnIfTruncated(cmd, err) // The page gets the error too.
				if !yield(r, err) {
					return
				}
			}
		}
	}
	if reportFile == "" {
		if len(files) == 0 {
			return page.Page{}, errors.New("give a trace, or a --report that names some")
		}
		result := page.Result{Outcome: page.Unjudged}
		for _, file := range files {
			result.Traces = append(result.Traces, &page.Trace{Name: file, Records: open(file)})
		}
		return page.Page{Title: strings.Join(files, ", "), Results: []page.Result{result}}, nil
	}
	text, err := fileio.Read(reportFile, maxReportSize)
	if err != nil {
		return page.Page{}, err
	}
	report, err := launcher.ParseReport(reportFile, text)
	if err != nil {
		return page.Page{}, err
	}
	fileOf, err := matchTraces(report.Clean.Processes, files)
	if err != nil {
		return page.Page{}, fmt.Errorf("%s: %w", reportFile, err)
	}
	return pageOfRun(report.Clean, report.Runs, func(p *launcher.Process) trace.Records {
		if file, isGiven := fileOf[p]; isGiven {
			return open(file)
		}
		if len(files) == 0 && openTrace(p) != nil {
			return open(p.Trace)
		}
		return nil
	}), nil
}

// matchTraces says which process each trace is of. The files may have been moved since the run.
func matchTraces(processes []*launcher.Process, files []string) (map[*launcher.Process]string, error) {
	if len(processes) == 1 && len(files) == 1 {
		return map[*launcher.Process]string{processes[0]: files[0]}, nil
	}
	fileOf := map[*launcher.Process]string{}
	for _, file := range files {
		full, _ := filepath.Abs(file) // Without it, the base name decides.
		i := slices.IndexFunc(processes, func(p *launcher.Process) bool { return p.Trace == full })
		if i < 0 {
			i = slices.IndexFunc(processes, func(p *launcher.Process) bool {
				return fileOf[p] == "" && filepath.Base(p.Trace) == filepath.Base(file)
			})
		}
		if i < 0 {
			return nil, fmt.Errorf("no process has a trace with the name of %s", file)
		}
		fileOf[processes[i]] = file
	}
	return fileOf, nil
}
