// Package bridge puts the hooks of a test's mock in front of the machine inside a
// native program.
//
// The two processes are peers that call each other's functions: a function that is
// sent arrives as a proxy. They also share a [Board], which tells the program which
// entry points have hooks and counts the calls to the others, so that those never
// cross. The rest go on lines of their own. [Test] is one end, and [Program] the other.
package bridge

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/ur"
)

// ErrEnded is the error of a call to a process that is gone.
var ErrEnded = fmt.Errorf("the process has ended: %w", ur.ErrDeviceLost)

// side says which end a peer is. It is the lowest bit of the IDs of its functions.
type side uint64

const (
	testSide side = iota
	programSide
)

// A message is the number of a call, the ID of the function to call or else one of
// these, and then the arguments or results.
const (
	returned = iota
	aborted
	// firstFunction is the ID of the first function that the test exports.
	firstFunction
)

// peer is one end of a connection.
type peer struct {
	side side
	send func(message []byte) error
	// guard runs a function for the other end, and deals with its panic.
	guard func(func())
	ended chan struct{}

	mu      sync.Mutex
	calls   uint64
	waiting map[uint64]chan []byte
	// funcs has the exported functions and the proxies, and ids is its reverse, by
	// closure. So a function that comes back is the one that was sent.
	funcs map[uint64]reflect.Value
	ids   map[unsafe.Pointer]uint64
}

func newPeer(side side, send func([]byte) error, guard func(func())) *peer {
	return &peer{
		side: side, send: send, guard: guard, ended: make(chan struct{}),
		waiting: map[uint64]chan []byte{}, funcs: map[uint64]reflect.Value{}, ids: map[unsafe.Pointer]uint64{},
	}
}

// Receive takes a message from the other end. It does not block.
func (p *peer) Receive(message []byte) {
	d := decoder{p, message}
	number, body := d.number(), d.data
	if function := d.number(); function >= firstFunction {
		go p.serve(number, function, d)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if reply := p.waiting[number]; reply != nil {
		delete(p.waiting, number)
		reply <- body
	}
}

// Close fails the calls to the other end, now and from now on. Call it once.
func (p *peer) Close() { close(p.ended) }

// Ended reports whether the other end is gone.
func (p *peer) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *peer) serve(number, function uint64, d decoder) {
	reply := header(number, aborted)
	// The send fails only if the caller is gone.
	defer func() { _ = p.send(reply) }()
	p.guard(func() {
		p.mu.Lock()
		f := p.funcs[function]
		p.mu.Unlock()
		args := zeros(f.Type().Ins())
		d.values(args)
		e := encoder{peer: p, data: header(number, returned)}
		e.values(f.Call(args))
		if e.err == nil {
			reply = e.data
		}
	})
}

func header(number, function uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(make([]byte, 0, 128), number), function)
}

func (p *peer) call(function uint64, args, results []reflect.Value) error {
	reply := make(chan []byte, 1)
	p.mu.Lock()
	p.calls++
	number := p.calls
	p.waiting[number] = reply
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.waiting, number)
	}()

	e := encoder{peer: p, data: header(number, function)}
	e.values(args)
	if e.err != nil {
		return e.err
	}
	if p.send(e.data) != nil {
		return ErrEnded
	}
	select {
	case body := <-reply:
		d := decoder{p, body}
		if d.number() == aborted {
			return callbacks.ErrAborted
		}
		d.values(results)
		return nil
	case <-p.ended:
		return ErrEnded
	}
}

// export returns the ID of a function, which is zero for nil.
func (p *peer) export(f reflect.Value) uint64 {
	if f.IsNil() {
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	f, closure := pin(f)
	if p.ids[closure] == 0 {
		id := firstFunction + 2*uint64(len(p.funcs)) + uint64(p.side)
		p.funcs[id], p.ids[closure] = f, id
	}
	return p.ids[closure]
}

// resolve is the reverse of export. If the other end cannot answer, a proxy returns
// zeros and, if its last result is an error, the reason.
func (p *peer) resolve(id uint64, t reflect.Type) reflect.Value {
	if id == 0 {
		return reflect.Zero(t)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if f, known := p.funcs[id]; known {
		return f.Convert(t)
	}
	proxy, closure := pin(reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		results := zeros(t.Outs())
		if err, last := p.call(id, args, results), len(results)-1; err != nil && last >= 0 && t.Out(last) == errorType {
			results[last].Set(reflect.ValueOf(err))
		}
		return results
	}))
	p.funcs[id], p.ids[closure] = proxy, id
	return proxy
}

// pin returns a copy of a function value that nothing else can set, and its closure,
// by which alone two functions can be compared.
func pin(f reflect.Value) (pinned reflect.Value, closure unsafe.Pointer) {
	cell := reflect.New(f.Type())
	cell.Elem().Set(f)
	return cell.Elem(), *(*unsafe.Pointer)(cell.UnsafePointer())
}

func zeros(types func(yield func(reflect.Type) bool)) (values []reflect.Value) {
	for t := range types {
		values = append(values, reflect.New(t).Elem())
	}
	return values
}
