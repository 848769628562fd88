package guest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/version"
)

// launcher is where a process's events go.
type launcher interface {
	send(wire.Event)
	// serve answers requests in the background.
	serve(*Process)
}

// remote is a launcher in another process.
type remote struct{ conn *wire.Conn }

func connect(host Host, variable string) (r remote, setup wire.Setup, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("the urmock command that started this program has ended, or is of another version: %w", err)
		}
	}()
	address, secret, _ := strings.Cut(variable, " ")
	socket, err := host.Dial(address)
	if err != nil {
		return r, setup, err
	}
	program, _ := os.Executable() // It is only for reports.
	r.conn = wire.NewConn(socket)
	err = wire.Send(r.conn, wire.Hello{Version: wire.Version, Release: version.String(), Secret: secret, PID: os.Getpid(), Program: program})
	if err == nil {
		setup, err = wire.Receive[wire.Setup](r.conn)
	}
	return r, setup, err
}

// send fails only if the launcher has died, and then nobody is left to tell.
func (r remote) send(event wire.Event) { _ = wire.Send(r.conn, event) }

func (r remote) serve(p *Process) {
	p.reportRefusals()
	go func() {
		if p.test != nil {
			defer p.test.Close()
		}
		for {
			request, err := wire.Receive[wire.Request](r.conn)
			switch {
			case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET):
				// The launcher has been killed, and nobody else would stop this process.
				die()
			case err != nil:
				return
			case request.Stop:
				r.send(wire.Event{Pending: p.pending()})
				die()
			case request.Debug != nil:
				p.debugging.receive(*request.Debug)
			case request.Erased:
				launcherDisplay{p}.noteErased()
			default:
				p.test.Receive(request.Bridge)
			}
		}
	}()
}

func die() {
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Kill() // It does not return.
	}
}
