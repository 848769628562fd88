package launcher

import "github.com/urmock/urmock/internal/process/wire"

// Test is a Go test whose hooks apply to the program. See package bridge.
type Test struct {
	// Board is the path of the memory that the processes share with the test.
	Board string
	// Dummy chooses the dummy back end.
	Dummy bool
	// Connect returns the test's end of the bridge to a new process.
	Connect func(send func(message []byte) error) Bridge
}

// Bridge takes the messages of one process, and is closed after the last.
type Bridge interface {
	Receive(message []byte)
	Close()
}

// bridge connects a process to the test, if there is one, and returns what ends that.
func (l *launch) bridge(p *Process) (end func()) {
	if l.Test.Connect == nil {
		return func() {}
	}
	conn := p.conn
	p.bridge = l.Test.Connect(func(message []byte) error { return wire.Send(conn, wire.Request{Bridge: message}) })
	return p.bridge.Close
}
