package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
)

// traceChoice is the flags that pick records.
type traceChoice struct {
	kinds, calls []string
	filter       trace.Filter
}

var filterFlags = []string{"kind", "call", "object", "failed", "during"}

func newTraceCommand() *cobra.Command {
	choice := &traceChoice{}
	cmd := &cobra.Command{
		Use:   "trace",
		Short: "Print, filter, summarise, compare and export traces",
		Long:  `Work with the files of "urmock run --trace" and package trace. A FILE of "-" is standard input. See docs/traces.md.`,
		Example: `  urmock trace print --call 'urUSM*' --object usm#2 run.jsonl
  urmock trace diff --kind call before.jsonl after.jsonl
  urmock trace chrome run.jsonl > timeline.json
  urmock trace html run.jsonl > run.html`,
		Args:              cobra.NoArgs,
		PersistentPreRunE: func(*cobra.Command, []string) error { return choice.resolve() },
		RunE: func(cmd *cobra.Command, _ []string) error {
			cmd.PrintErr(cmd.UsageString())
			return statusUsage
		},
	}
	flags := cmd.PersistentFlags()
	flags.StringSliceVar(&choice.kinds, "kind", nil, fmt.Sprintf("keep the records of these `kinds`: %s", trace.Kinds()))
	flags.StringSliceVar(&choice.calls, "call", nil, "keep the calls to these entry points, whose `names` may have * and ?")
	flags.StringVar(&choice.filter.Object, "object", "", "keep the records that mention this `name`, such as queue#1")
	flags.StringVar(&choice.filter.During, "during", "", "keep the records from each `mark` of this name up to the next mark")
	flags.BoolVar(&choice.filter.Failed, "failed", false, "keep the calls and commands that failed")
	cmd.AddCommand(
		choice.command("print", "Print each record as a line of text", "--failed run.jsonl", trace.Print),
		choice.command("filter", "Write the records that the flags keep as a trace", "--object queue#1 run.jsonl > queue.jsonl", trace.Copy),
		choice.command("summary", "Count the calls and commands", "run.jsonl", printSummary),
		choice.command("chrome", "Export the timeline for Perfetto", "run.jsonl > timeline.json", trace.WriteChrome),
		choice.command("dot", "Export the command graph for Graphviz", "run.jsonl | dot -Tsvg > graph.svg", trace.WriteDOT),
		choice.htmlCommand(),
		choice.diffCommand(),
	)
	return cmd
}

func (c *traceChoice) resolve() error {
	var kinds []string
	for _, kind := range trace.Kinds() {
		kinds = append(kinds, string(kind))
	}
	for _, name := range c.kinds {
		name = strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(kinds, name) {
			return suggest.Unknown("kind of record", name, kinds)
		}
		c.filter.Kinds = append(c.filter.Kinds, trace.Kind(name))
	}
	for _, pattern := range c.calls {
		functions, err := matchFunctions(strings.TrimSpace(pattern))
		if err != nil {
			return err
		}
		c.filter.Functions = append(c.filter.Functions, functions...)
	}
	c.filter.Object = strings.ToLower(c.filter.Object)
	if !regexp.MustCompile(`^([a-z-]+#\d+)?$`).MatchString(c.filter.Object) {
		return fmt.Errorf("--object %q: want a name such as queue#1", c.filter.Object)
	}
	return nil
}

// matchFunctions ignores case, and lets a pattern leave out the "ur".
func matchFunctions(pattern string) ([]ur.Function, error) {
	functions := slices.DeleteFunc(ur.AllFunctions(), func(f ur.Function) bool {
		name := strings.ToLower(f.String())
		whole, _ := path.Match(strings.ToLower(pattern), name)
		short, _ := path.Match(strings.ToLower(pattern), name[len("ur"):])
		return !whole && !short
	})
	if len(functions) == 0 {
		_, err := ur.ParseFunction(pattern)
		return nil, err
	}
	return functions, nil
}

func (c *traceChoice) open(cmd *cobra.Command, file string) trace.Records {
	if file == "-" {
		return c.filter.Apply(trace.Read("standard input", cmd.InOrStdin()))
	}
	return c.filter.Apply(trace.Open(file))
}

func (c *traceChoice) command(name, short, example string, write func(io.Writer, trace.Records) error) *cobra.Command {
	return &cobra.Command{
		Use:     name + " FILE",
		Short:   short,
		Example: "  urmock trace " + name + " " + example,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return warnIfTruncated(cmd, write(cmd.OutOrStdout(), c.open(cmd, args[0])))
		},
	}
}

// warnIfTruncated makes a cut a warning, as a crashed program's trace is worth reading.
func warnIfTruncated(cmd *cobra.Command, err error) error {
	if !errors.Is(err, trace.ErrTruncated) {
		return err
	}
	cmd.PrintErrf("%s: warning: %v\n", cmd.CommandPath(), err)
	return nil
}

func printSummary(w io.Writer, records trace.Records) error {
	summary, err := trace.Summarize(records)
	if err == nil || errors.Is(err, trace.ErrTruncated) {
		if _, err := io.WriteString(w, summary.String()); err != nil {
			return err
		}
	}
	return err
}

func (c *traceChoice) diffCommand() *cobra.Command {
	var limit uint
	var ignoreTiming bool
	cmd := &cobra.Command{
		Use:   "diff FILE FILE",
		Short: "Show how two traces differ, and exit with 1 if they do",
		Example: `  urmock trace diff before.jsonl after.jsonl
  urmock trace diff --ignore-timing before.jsonl after.jsonl
  urmock trace diff --kind call --max 1 before.jsonl after.jsonl`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" && args[1] == "-" {
				return errors.New("only one trace can be standard input")
			}
			var options []trace.DiffOption
			if ignoreTiming {
				if i := slices.IndexFunc(filterFlags, cmd.Flags().Changed); i >= 0 {
					return fmt.Errorf("--ignore-timing needs all of the calls, and so does not go with --%s", filterFlags[i])
				}
				options = append(options, trace.IgnoreTiming())
			}
			out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
			differs, err := printDiff(out, trace.Diff(c.open(cmd, args[0]), c.open(cmd, args[1]), options...), int(limit))
			if err := errors.Join(out.Flush(), warnIfTruncated(cmd, err)); err != nil || !differs {
				return err
			}
			return statusFailed
		},
	}
	cmd.Flags().UintVar(&limit, "max", 100, "stop after this many differing `records`; 0 shows all")
	cmd.Flags().BoolVar(&ignoreTiming, "ignore-timing", false, "compare only the work given to the device and its order, for programs with threads")
	return cmd
}

// printDiff leaves errors in writing for out's Flush to return.
func printDiff(out *bufio.Writer, changes iter.Seq2[trace.Change, error], limit int) (differs bool, err error) {
	shown := 0
	for change, err := range changes {
		if err != nil {
			return shown > 0, err
		}
		for i := range max(len(change.Removed), len(change.Added)) {
			if limit > 0 && shown >= limit {
				_, _ = out.WriteString("... and more; --max 0 shows all\n")
				return true, nil
			}
			if i == 0 && change.Reason != "" {
				_, _ = fmt.Fprintln(out, change.Reason)
			}
			shown += printSide(out, '-', change.Removed, i) + printSide(out, '+', change.Added, i)
		}
	}
	return shown > 0, nil
}

func printSide(out *bufio.Writer, sign rune, records []*trace.Record, i int) (lines int) {
	if i >= len(records) {
		return 0
	}
	_, _ = fmt.Fprintf(out, "%c%d: %v\n", sign, records[i].Line, records[i])
	return 1
}
