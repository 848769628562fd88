package wire

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Message is what can be sent. Each is a line of JSON, except that the bytes of package
// bridge, which can be a whole buffer's, go as they are after a line with their number.
type Message interface {
	Hello | Setup | Event | Request
}

// bufferSize is also the limit of a [Hello], which anyone on the machine may send.
const bufferSize = 32 << 10

// Socket is the part of a net.Conn that a connection uses. The library has a socket of its
// own making, as package net needs descriptors that the program may close.
type Socket interface {
	io.ReadWriter
	SetDeadline(time.Time) error
}

// Conn is either end of a connection. Send is safe for concurrent use.
type Conn struct {
	Socket
	reader *bufio.Reader

	mu     sync.Mutex
	writer *bufio.Writer
}

// NewConn returns the connection over socket.
func NewConn(socket Socket) *Conn {
	return &Conn{Socket: socket, reader: bufio.NewReaderSize(socket, bufferSize), writer: bufio.NewWriter(socket)}
}

// Send writes a message.
func Send[M Message](c *Conn, message M) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if raw := rawPart(&message); raw != nil && *raw != nil {
		// The writer keeps its first error for Flush.
		_, _ = c.writer.Write(append(strconv.AppendInt(c.writer.AvailableBuffer(), int64(len(*raw)), 10), '\n'))
		_, _ = c.writer.Write(*raw)
	} else if err := json.NewEncoder(c.writer).Encode(message); err != nil {
		return err
	}
	return c.writer.Flush()
}

// Receive reads the next message.
func Receive[M Message](c *Conn) (message M, err error) {
	_, isHello := any(&message).(*Hello)
	read := c.reader.ReadBytes
	if isHello {
		read = c.reader.ReadSlice
	}
	line, err := read('\n')
	if err != nil {
		return message, err
	}
	raw := rawPart(&message)
	if raw == nil || line[0] == '{' {
		err = json.Unmarshal(line, &message)
		return message, err
	}
	size, err := strconv.ParseUint(string(line[:len(line)-1]), 10, 63)
	if err == nil {
		*raw, err = readRaw(c.reader, int(size))
	}
	return message, err
}

func rawPart[M Message](message *M) *[]byte {
	switch m := any(message).(type) {
	case *Event:
		return &m.Bridge
	case *Request:
		return &m.Bridge
	}
	return nil
}

// readRaw makes room as the bytes arrive, since a program may write anything to its
// own socket by mistake.
func readRaw(r io.Reader, size int) ([]byte, error) {
	data := []byte{}
	for len(data) < size {
		have, more := len(data), min(size-len(data), max(8*len(data), bufferSize))
		data = slices.Grow(data, more)[:have+more]
		if _, err := io.ReadFull(r, data[have:]); err != nil {
			return nil, err
		}
	}
	return data, nil
}
