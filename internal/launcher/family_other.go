//go:build !linux

package launcher

import (
	"errors"
	"os"
	"os/exec"
)

func start(*exec.Cmd) (<-chan struct{}, error) {
	return nil, errors.New("native programs run on Linux only")
}

func descendants(*os.Process, <-chan struct{}) []*os.Process { return nil }

// NotifySignals returns the signals to pass on to a program, of which there are none here.
func NotifySignals() <-chan os.Signal { return nil }
