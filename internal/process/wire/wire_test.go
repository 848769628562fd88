package wire_test

import (
	"bytes"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/wire"
)

// loopback is a socket that reads what was written to it.
type loopback struct {
	net.Conn
	data *bytes.Buffer
}

func (l loopback) Read(p []byte) (int, error)  { return l.data.Read(p) }
func (l loopback) Write(p []byte) (int, error) { return l.data.Write(p) }

func holding(data []byte) *wire.Conn {
	return wire.NewConn(loopback{data: bytes.NewBuffer(bytes.Clone(data))})
}

func TestEventsArriveAsTheyWereSent(t *testing.T) {
	t.Parallel()
	conn, events := holding(nil), []wire.Event{
		{Hint: "two\nlines"},
		{Bridge: []byte("{\n12\n")},
		{Bridge: bytes.Repeat([]byte{1, 2, 3}, 1<<18)},
		{Skipped: strings.Repeat("long", 1<<16)},
	}
	for _, event := range events {
		require.NoError(t, wire.Send(conn, event))
	}
	for _, want := range events {
		got, err := wire.Receive[wire.Event](conn)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestHelloHasALimit(t *testing.T) {
	t.Parallel()
	const limit = 32 << 10
	_, err := wire.Receive[wire.Hello](holding([]byte(strings.Repeat(" ", limit-3) + "{}\n")))
	require.NoError(t, err)
	_, err = wire.Receive[wire.Hello](holding([]byte(strings.Repeat(" ", limit-2) + "{}\n")))
	assert.Error(t, err)
}

func FuzzReceive(f *testing.F) {
	for _, seed := range []string{"3\nabc0\n", `{"Hint":"x"}` + "\n1\n\n", "9223372036854775807\nx", "-1\n", "\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for conn := holding(data); ; {
			event, err := wire.Receive[wire.Event](conn)
			if err != nil {
				return
			}
			echo := holding(nil)
			require.NoError(t, wire.Send(echo, event))
			again, err := wire.Receive[wire.Event](echo)
			require.NoError(t, err)
			assert.Equal(t, event.Bridge, again.Bridge)
			assert.Equal(t, event.Hint, again.Hint)
		}
	})
}
