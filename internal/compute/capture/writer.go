package capture

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
)

// Writer writes a file's records.
type Writer struct {
	out  *bufio.Writer
	size int64
	// launched is set once the file can be replayed.
	launched bool
}

// NewWriter returns a writer of a new file.
func NewWriter(out io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(out, 256<<10)} }

// Write adds a record. From the launch's on, each goes out at once, as it may be the last.
func (w *Writer) Write(r *Record) error {
	line, err := json.Marshal(r)
	w.size += int64(len(line)) + 1
	switch {
	case err != nil:
		return err
	case len(line) > maxLine:
		return fmt.Errorf("a line of the file would be over the limit of %d bytes", maxLine)
	case w.size > MaxFileSize:
		return fmt.Errorf("the file would be over the limit of %d bytes", int64(MaxFileSize))
	}
	_, err = w.out.Write(append(line, '\n'))
	w.launched = w.launched || r.Launch != nil
	if err == nil && w.launched {
		err = w.out.Flush()
	}
	return err
}

// Launched reports whether the file has all that a replay needs.
func (w *Writer) Launched() bool { return w.launched }
