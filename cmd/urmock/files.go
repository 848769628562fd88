package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/internal/sdk"
	"github.com/urmock/urmock/internal/support/suggest"
)

func newFilesCommand() *cobra.Command {
	var prefix string
	cmd := &cobra.Command{
		Use:   "files [NAME | --write FOLDER]",
		Short: "List, print or write the headers, CMake package, pkg-config file and pytest plugin",
		Long: `List the files that tests in C, C++ and Python need, or print the one whose path ends
in NAME. --write puts them all below a folder, with this command and its library.
See docs/install.md.`,
		Example: `  urmock files
  urmock files urmock/gtest.hpp
  urmock files --write ~/.local`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch writes := cmd.Flags().Changed("write"); {
			case writes && (prefix == "" || len(args) > 0):
				return errors.New("--write takes a folder, and writes all of the files")
			case writes:
				return installFiles(cmd, prefix)
			case len(args) > 0:
				return printFile(cmd.OutOrStdout(), args[0])
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(filePaths(), "\n"))
			return err
		},
	}
	cmd.Flags().StringVar(&prefix, "write", "", "write the files below this `folder`, in include, lib, share and bin")
	return cmd
}

func filePaths() (paths []string) {
	for _, file := range sdk.All() {
		paths = append(paths, file.Path)
	}
	return paths
}

func printFile(w io.Writer, name string) error {
	var known []string
	for _, file := range sdk.All() {
		if strings.HasSuffix("/"+file.Path, "/"+name) {
			_, err := w.Write(file.Content)
			return err
		}
		known = append(known, path.Base(file.Path))
	}
	return suggest.Unknown("file", name, known)
}

func installFiles(cmd *cobra.Command, prefix string) error {
	command, err := os.Executable()
	if err != nil {
		return err
	}
	library, err := launcher.FindLibrary(cmd.Context(), remarks{cmd})
	if err != nil {
		return err
	}
	return sdk.Install(prefix, command, library)
}
