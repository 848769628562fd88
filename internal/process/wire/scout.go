package wire

// The scout is a small library in C that asks a launcher which way a SYCL runtime should take
// to the mock. See cmd/liburmock/_scout. After its [Hello], all is strings that end in a NUL.

const (
	// ScoutSection is the section of liburmock.so that holds the scout's file.
	ScoutSection = ".urmock.scout"
	// ProbeVariable turns the process that loads the scout into a probe, which exits with 0 if a
	// runtime has a platform. It has a line for the function that lists the platforms, and
	// one for each library to load.
	ProbeVariable = "URMOCK_PROBE"
)

// Surroundings is what a scout says of its process.
type Surroundings struct {
	// Modules are the loaded libraries, in the order of their loading.
	Modules []string
	Env     []string
}

// ReceiveSurroundings reads what follows a scout's [Hello].
func ReceiveSurroundings(c *Conn) (s Surroundings, err error) {
	s.Modules, err = receiveList(c)
	if err == nil {
		s.Env, err = receiveList(c)
	}
	return s, err
}

// receiveList reads strings up to an empty one.
func receiveList(c *Conn) (list []string, err error) {
	for {
		item, err := c.reader.ReadString(0)
		if err != nil || len(item) == 1 {
			return list, err
		}
		list = append(list, item[:len(item)-1])
	}
}

// SendSettings has a scout change its process's environment. Each setting is NAME=VALUE, or a
// bare NAME to unset. The process goes on once the connection is closed.
func SendSettings(c *Conn, settings []string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, setting := range settings {
		_, _ = c.writer.WriteString(setting + "\x00") // The writer keeps its first error for Flush.
	}
	return c.writer.Flush()
}
