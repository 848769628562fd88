package bridge

import (
	"bufio"
	"encoding/binary"
	"io"
	"reflect"

	"github.com/urmock/urmock/ur"
)

// A hooked call goes to and fro on a line, which one thread of the program has to itself,
// so that no other thread must be woken to pass a message on. The machine answers on the
// program's own thread, which findings and callbacks depend on.
//
// The program sends a [request], and answers each [step] that it gets until one ends the call.
type line struct {
	peer   *peer
	pipe   io.ReadWriteCloser
	reader *bufio.Reader
}

// request is a call that has begun.
type request struct {
	Function ur.Function
	Inputs   fields
}

// step is what the hooks want next. The field that goes with its kind is set.
type step struct {
	Kind    stepKind
	Changes fields
	Address uint64
	End     outcome
}

type stepKind uint8

const (
	stepEnd      stepKind = iota
	stepHandOn            // with changed inputs, for an [outcome]
	stepDescribe          // an address, for a [Place]
)

// outcome is how a call ended.
type outcome struct {
	Outputs fields
	Err     error
}

// linePaths are where the program opens its ends of a line's two pipes.
type linePaths struct{ In, Out string }

func newLine(p *peer, pipe io.ReadWriteCloser) *line {
	return &line{peer: p, pipe: pipe, reader: bufio.NewReader(pipe)}
}

// A message starts with its length.
const lengthSize = 8

func send[M request | step | outcome | Place](l *line, message M) error {
	e := encoder{peer: l.peer, data: make([]byte, lengthSize, 256)}
	e.value(reflect.ValueOf(&message).Elem())
	binary.NativeEndian.PutUint64(e.data, uint64(len(e.data)-lengthSize))
	_, err := l.pipe.Write(e.data)
	return err
}

func receive[M request | step | outcome | Place](l *line) (message M, err error) {
	var length [lengthSize]byte
	if _, err := io.ReadFull(l.reader, length[:]); err != nil {
		return message, err
	}
	d := decoder{l.peer, make([]byte, binary.NativeEndian.Uint64(length[:]))}
	if _, err := io.ReadFull(l.reader, d.data); err != nil {
		return message, err
	}
	d.value(reflect.ValueOf(&message).Elem())
	return message, nil
}
