//go:build !linux

package launcher

import (
	"os"
	"os/exec"
)

// No program is ever started here.

func inOwnGroup(*exec.Cmd)       {}
func interruptGroup(*os.Process) {}
