package trace

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/urmock/urmock/ur"
)

// WriteDOT writes the commands as a graph for Graphviz, with a box around each queue
// and an arrow from each command to those that waited for it.
//
// With an error in the records, what came before it is still a whole file.
func WriteDOT(w io.Writer, records Records) error {
	_, startErr := io.WriteString(w, "digraph commands {\n\tnode [shape=box];\n")
	known := titles{}
	err := writeEach(w, Filter{Kinds: []Kind{KindCommand}}.Apply(records), func(out *bufio.Writer, r *Record) error {
		return writeNode(out, r, known.of(r.Command))
	})
	_, endErr := io.WriteString(w, "}\n")
	return cmp.Or(startErr, endErr, err)
}

func writeNode(out *bufio.Writer, r *Record, title string) error {
	c := r.Command
	label, style := fmt.Sprintf("%d: %s", c.ID, dotText(title)), ""
	if c.Bytes > 0 {
		label += fmt.Sprintf(`\n%d bytes`, c.Bytes)
	}
	if r.Result != ur.Success {
		label, style = label+`\n`+shortName(r.Result), ", color=red"
	}
	// Subgraphs of one name are one subgraph, so a queue's nodes need not be together.
	node := fmt.Sprintf("\tsubgraph \"cluster_%s\" { label=\"%[1]s\"; %d [label=\"%s\"%s]; }\n", dotText(c.Queue), c.ID, label, style)
	_, err := out.WriteString(node)
	for _, id := range c.After {
		_, err = fmt.Fprintf(out, "\t%d -> %d;\n", id, c.ID)
	}
	return err
}

// dotText returns text for use between quotes. Go's escapes are shown as they are.
func dotText(text string) string {
	text = token(text)
	if text[0] != '"' {
		return text
	}
	return dotEscapes.Replace(text[1 : len(text)-1])
}

var dotEscapes = strings.NewReplacer(`\"`, `\"`, `\`, `\\`, "&", "&amp;")
