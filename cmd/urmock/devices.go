package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/ur/loader"
)

func newDevicesCommand() *cobra.Command {
	var name, selector, library string
	var forced int
	var asYAML bool
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "Show the simulated machine",
		Long:  "Show the platforms and devices of a profile. See docs/profiles.md.",
		Example: `  urmock devices --profile multi --select level_zero:gpu
  clinfo --json > report.json && urmock devices --profile report.json --yaml
  urmock devices --capture libur_loader.so.0 --yaml > machine.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			load, source := profile.Load, name
			if cmd.Flags().Changed("capture") {
				load, source = describeLoader, library
			}
			machine, err := load(source)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("force-gpu") {
				machine = machine.ForceGPU(forced)
			}
			machine, err = machine.Select(selector)
			if err != nil {
				return err
			}
			if asYAML {
				return machine.Write(cmd.OutOrStdout())
			}
			return listDevices(cmd.OutOrStdout(), machine)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&name, "profile", "default", "a YAML or clinfo --json `file`, or one of "+strings.Join(profile.Names(), ", "))
	flags.StringVar(&selector, "select", "", "show the devices that this ONEAPI_DEVICE_SELECTOR `value` picks")
	flags.IntVar(&forced, "force-gpu", 0, "hide every GPU but the one with this `index`")
	flags.BoolVar(&asYAML, "yaml", false, "print every answer, as a profile to edit")
	flags.StringVar(&library, "capture", "", "show the real devices behind this UR loader `library` instead")
	cmd.MarkFlagsMutuallyExclusive("profile", "capture")
	return cmd
}

func describeLoader(path string) (*profile.Profile, error) {
	library, err := loader.Open(path)
	if err != nil {
		return nil, err
	}
	machine, err := profile.Capture(library)
	return machine, errors.Join(err, library.Close())
}

// listDevices prints a row for each device, headed by its name in a selector.
func listDevices(w io.Writer, machine *profile.Profile) error {
	rows := []string{"DEVICE\tTYPE\tNAME\tPLATFORM\tUNITS\tTILES\tMEMORY\tLOCAL\tGROUP"}
	next := map[ur.Backend]int{}
	for _, platform := range machine.Platforms() {
		backend := platform.Backend()
		for _, d := range platform.Devices() {
			kind := lowerName(d.Type().String(), "UR_DEVICE_TYPE_")
			if index, isGPU := d.GPUIndex(); isGPU {
				kind += " " + strconv.Itoa(index)
			}
			rows = append(rows, fmt.Sprintf("%s:%d\t%s\t%s\t%s\t%d\t%d\t%s\t%s\t%d",
				lowerName(backend.String(), "UR_BACKEND_"), next[backend], kind,
				cell(d.String()), cell(profile.Get(platform, info.PlatformName)),
				profile.Get(d, info.DeviceMaxComputeUnits), d.Traits().Tiles,
				humanize.IBytes(profile.Get(d, info.DeviceGlobalMemSize)), humanize.IBytes(profile.Get(d, info.DeviceLocalMemSize)),
				profile.Get(d, info.DeviceMaxWorkGroupSize)))
			next[backend]++
		}
	}
	if len(rows) == 1 {
		rows[0] = "no devices"
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(rows, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

func lowerName(name, prefix string) string { return strings.ToLower(strings.TrimPrefix(name, prefix)) }

// cell escapes whatever in a name would break a table or drive a terminal.
func cell(name string) string {
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}
