//go:build !linux

package launcher

import (
	"errors"
	"os"
	"os/exec"
	"time"
)

func start(*exec.Cmd) (<-chan struct{}, error) {
	return nil, errors.New("native programs run on Linux only")
}

func descendants(*os.Process, <-chan struct{}) []*os.Process { return nil }

func processesWithEnv(string, int, time.Time) []Orphan { return nil }

func extractScout(string) (*os.File, error) { return nil, errors.ErrUnsupported }

// NotifySignals returns the signals to pass on to a program, of which there are none here.
func NotifySignals() <-chan os.Signal { return nil }
