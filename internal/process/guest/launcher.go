package guest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/version"
	"github.com/urmock/urmock/profile"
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

// console stands in for the launcher of a program that was started without one.
type console struct{ stderr io.Writer }

func standAlone(host Host) (console, wire.Setup, error) {
	setup := wire.Setup{Schedule: cmp.Or(host.Getenv("URMOCK_SCHEDULE"), "late")}
	if name := host.Getenv("URMOCK_PROFILE"); name != "" {
		machine, err := profile.Load(name)
		if err == nil {
			err = setup.SetProfile(machine)
		}
		if err != nil {
			return console{}, setup, fmt.Errorf("URMOCK_PROFILE: %w", err)
		}
	}
	return console{host.Stderr()}, setup, nil
}

func (c console) send(event wire.Event) {
	switch {
	case event.Finding != nil:
		_, _ = fmt.Fprintln(c.stderr, event.Finding.Error())
	case event.Hint != "":
		_, _ = fmt.Fprintln(c.stderr, "liburmock:", event.Hint)
	}
}

func (console) serve(*Process) {}
