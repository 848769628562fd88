package launcher

import (
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"time"
)

// outputPipes copies a program's output to writers that are not files. Package exec would
// close its own pipes soon after the program has exited, and a child that is still at work
// would then die of SIGPIPE before its findings were made.
type outputPipes struct {
	readEnds, writeEnds []*os.File
	copying             sync.WaitGroup
}

// pipeOutput puts pipes in front of cmd's writers. Call finish even after an error.
func pipeOutput(cmd *exec.Cmd) (*outputPipes, error) {
	o, shared := new(outputPipes), isSameWriter(cmd.Stdout, cmd.Stderr)
	if err := o.replace(&cmd.Stdout); err != nil {
		return o, err
	}
	if shared {
		cmd.Stderr = cmd.Stdout
	}
	return o, o.replace(&cmd.Stderr)
}

// isSameWriter takes writers of a type that cannot be compared for different ones.
func isSameWriter(a, b io.Writer) bool {
	return a != nil && reflect.ValueOf(a).Comparable() && a == b
}

func (o *outputPipes) replace(stream *io.Writer) error {
	destination := *stream
	if _, isFile := destination.(*os.File); isFile || destination == nil {
		return nil
	}
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	o.readEnds, o.writeEnds, *stream = append(o.readEnds, readEnd), append(o.writeEnds, writeEnd), writeEnd
	o.copying.Go(func() {
		// If the destination fails, the program finds the pipe closed.
		_, _ = io.Copy(destination, readEnd)
		_ = readEnd.Close()
	})
	return nil
}

// handOver leaves the write ends to the program, once it has been started.
func (o *outputPipes) handOver() {
	for _, end := range o.writeEnds {
		_ = end.Close() // Nothing was written here.
	}
	o.writeEnds = nil
}

// finish waits for the end of the output, but not for long: a daemon may keep a pipe open.
func (o *outputPipes) finish() {
	o.handOver()
	for _, end := range o.readEnds {
		_ = end.SetReadDeadline(time.Now().Add(patience)) // It may be closed already.
	}
	o.copying.Wait()
}
