package launcher

import (
	"os"
	"os/exec"
	"syscall"
)

// inOwnGroup keeps the signals that are typed on the terminal from a program and its children.
func inOwnGroup(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
}

// interruptGroup does to such a program what Ctrl-C would have done.
func interruptGroup(program *os.Process) {
	_ = syscall.Kill(-program.Pid, syscall.SIGINT) // All of them may have ended.
}
