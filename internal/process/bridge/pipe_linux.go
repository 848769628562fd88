package bridge

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/support/heldfile"
)

// duplex is one end of a pair of pipes. It stays out of Go's poller, which would wake a
// thread for each message. It reads and writes with package syscall, as the launcher does, so
// the race detector sees a hook happen before the program ends. Its only error is [ErrEnded].
type duplex struct {
	peer    *peer
	in, out int
	// A read spins unless sleeps is above zero. That doubles with each spin in vain.
	sleeps, lastSleeps int
}

const (
	// spinTime is a little more than it takes to wake an idle core.
	spinTime  = 100 * time.Microsecond
	maxSleeps = 256
	// pollMillis is how soon an end is noticed while a forked child keeps the pipes open.
	pollMillis = 100
	pipeFlags  = unix.O_CLOEXEC | unix.O_NONBLOCK
)

// ownPath returns the path at which another process can open a descriptor of this one.
func ownPath(fd int) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd) }

// newPipes returns the test's end of a line.
func newPipes(p *peer) (io.ReadWriteCloser, linePaths, error) {
	var up, down [2]int
	if err := unix.Pipe2(up[:], pipeFlags); err != nil {
		return nil, linePaths{}, os.NewSyscallError("pipe2", err)
	}
	if err := unix.Pipe2(down[:], pipeFlags); err != nil {
		return nil, linePaths{}, errors.Join(os.NewSyscallError("pipe2", err), closeAll(up[:]...))
	}
	// The program's ends stay open here for as long as it may need to open them again.
	go func() {
		<-p.ended
		_ = closeAll(up[1], down[0]) // Closing a pipe loses nothing.
	}()
	return &duplex{peer: p, in: up[0], out: down[1]}, linePaths{In: ownPath(down[0]), Out: ownPath(up[1])}, nil
}

// heldDuplex is the program's end, whose descriptors the program may close between two
// calls or in a callback. Either is followed by a write, so that is where they are checked.
type heldDuplex struct {
	duplex
	inFile, outFile *heldfile.File
}

// openPipes returns the program's end.
func openPipes(p *peer, paths linePaths) (io.ReadWriteCloser, error) {
	in, err := heldfile.Open(paths.In, unix.O_RDONLY|pipeFlags, 0)
	if err != nil {
		return nil, err
	}
	out, err := heldfile.Open(paths.Out, unix.O_WRONLY|pipeFlags, 0)
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return &heldDuplex{duplex{peer: p}, in, out}, nil
}

func (h *heldDuplex) Write(data []byte) (int, error) {
	var noIn, noOut error
	h.in, noIn = h.inFile.Descriptor()
	h.out, noOut = h.outFile.Descriptor()
	if noIn != nil || noOut != nil {
		return 0, ErrEnded
	}
	return h.duplex.Write(data)
}

func (h *heldDuplex) Close() error { return errors.Join(h.inFile.Close(), h.outFile.Close()) }

// Read spins for a moment before it sleeps, as waking costs many times what a call does.
// On a busy machine, where the other end is seldom running, it soon gives that up.
func (d *duplex) Read(data []byte) (int, error) {
	for began, spins := time.Now(), d.sleeps == 0; ; {
		switch n, err := syscall.Read(d.in, data); {
		case n > 0:
			d.pace(spins)
			return n, nil
		case !errors.Is(err, unix.EAGAIN):
			return 0, ErrEnded
		case spins && time.Since(began) < spinTime:
		case !d.await(d.in, unix.POLLIN):
			return 0, ErrEnded
		default:
			spins = false
		}
	}
}

// pace decides how the next reads wait, from whether this one got its data by spinning.
func (d *duplex) pace(spun bool) {
	switch {
	case spun:
		d.lastSleeps = 0
	case d.sleeps > 0:
		d.sleeps--
	default:
		d.sleeps, d.lastSleeps = d.lastSleeps, min(2*d.lastSleeps+1, maxSleeps)
	}
}

func (d *duplex) Write(data []byte) (written int, err error) {
	for written < len(data) {
		if d.peer.Ended() {
			return written, ErrEnded
		}
		if n, err := syscall.Write(d.out, data[written:]); err == nil {
			written += n
		} else if !errors.Is(err, unix.EAGAIN) || !d.await(d.out, unix.POLLOUT) {
			return written, ErrEnded
		}
	}
	return written, nil
}

// await sleeps until a descriptor may be ready, and reports whether the peer is still there.
func (d *duplex) await(fd int, event int16) bool {
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: event}}, pollMillis) // The caller tries again.
	return !d.peer.Ended()
}

func (d *duplex) Close() error { return closeAll(d.in, d.out) }

func closeAll(fds ...int) (err error) {
	for _, fd := range fds {
		err = errors.Join(err, unix.Close(fd))
	}
	return err
}
