package page

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
)

// packed is a timeline as assets/data.js reads it. Both parts are compressed with gzip.
type packed struct {
	// Columns is [columns] as JSON.
	Columns []byte `json:"columns"`
	// Text has a line for each item, as "urmock trace print" gives it.
	Text []byte `json:"text"`
}

// columns has the items in the order of their starts. An item is known by its index.
type columns struct {
	Names  []string `json:"names"`
	Queues []queue  `json:"queues"`

	// These have an entry for each item. Name is an index of Names, and Queue one of Queues or -1.
	// Gap is the time from the start of the item before, which compresses better than the start.
	Class    []class  `json:"class"`
	Name     []int    `json:"name"`
	Queue    []int    `json:"queue"`
	Gap      []uint64 `json:"gap"`
	Duration []uint64 `json:"duration"`

	// Waits has pairs of a command and one that it waited for, and Enqueues of a command and its call.
	Waits    []int `json:"waits"`
	Enqueues []int `json:"enqueues"`
	// Failed and Raced list items.
	Failed   []int           `json:"failed"`
	Raced    []int           `json:"raced"`
	Findings []findingOnLine `json:"findings"`
}

type queue struct {
	Name   string `json:"name"`
	Device string `json:"device"`
}

// findingOnLine is a finding as the timeline marks it.
type findingOnLine struct {
	Number int          `json:"number"`
	Kind   finding.Kind `json:"kind"`
	Items  []int        `json:"items"`
	// IsPair is set if the items are the two sides of a race.
	IsPair bool `json:"isPair"`
}

// class decides an item's colour. assets/data.js lists them in the same order.
type class int

const (
	classMark class = iota
	classCall
	classEnqueue
	classWait
	classKernel
	classTransfer
	classOther
)

func (it *item) class(isTimed bool) class {
	switch c := it.Command; {
	case it.Kind == trace.KindMark:
		return classMark
	case c != nil && c.Kernel != "":
		return classKernel
	case c != nil && c.Bytes > 0:
		return classTransfer
	case c != nil:
		return classOther
	case len(it.enqueued) > 0 && it.end <= it.enqueued[len(it.enqueued)-1].Queued:
		return classEnqueue
	case isTimed && it.end > it.start:
		return classWait
	}
	return classCall
}

// pack takes the items in order, and the index of each command by its ID.
func pack(items []item, places map[uint64]int, findings []*findingView) (packed, error) {
	all := newColumns(items, places)
	for _, f := range findings {
		marked := findingOnLine{Number: f.Number, Kind: f.Kind, Items: []int{}, IsPair: f.Kind == finding.DataRace && len(f.Links) == 2}
		for _, l := range f.Links {
			marked.Items = append(marked.Items, l.Item)
		}
		all.Findings = append(all.Findings, marked)
	}
	numbers, err := compress(func(w io.Writer) error { return json.NewEncoder(w).Encode(all) })
	text, textErr := compress(func(w io.Writer) error {
		return trace.Print(w, func(yield func(*trace.Record, error) bool) {
			for i := range items {
				if !yield(items[i].Record, nil) {
					return
				}
			}
		})
	})
	return packed{numbers, text}, errors.Join(err, textErr)
}

func newColumns(items []item, places map[uint64]int) *columns {
	c := &columns{}
	names, queues := map[string]int{}, map[string]int{}
	var lastStart uint64
	for i := range items {
		it := &items[i]
		name, onQueue := intern(names, rawName(it.Record), &c.Names, func() string { return displayName(it.Record) }), -1
		if command := it.Command; command != nil {
			onQueue = intern(queues, command.Queue, &c.Queues, func() queue { return queue{command.Queue, command.Device} })
			for _, id := range command.After {
				if earlier, ran := places[id]; ran {
					c.Waits = append(c.Waits, i, earlier)
				}
			}
			if command.Raced {
				c.Raced = append(c.Raced, i)
			}
		}
		for _, command := range it.enqueued {
			if enqueued, known := places[command.ID]; known {
				c.Enqueues = append(c.Enqueues, enqueued, i)
			}
		}
		if it.Result != ur.Success {
			c.Failed = append(c.Failed, i)
		}
		c.Class, c.Name, c.Queue = append(c.Class, it.class(len(places) > 0)), append(c.Name, name), append(c.Queue, onQueue)
		c.Gap, c.Duration, lastStart = append(c.Gap, it.start-lastStart), append(c.Duration, it.end-it.start), it.start
	}
	return c
}

// intern returns the index of a key's value in a list, to which it adds the value of a new key.
func intern[T any](indices map[string]int, key string, list *[]T, value func() T) int {
	i, known := indices[key]
	if !known {
		i, *list = len(*list), append(*list, value())
		indices[key] = i
	}
	return i
}

func compress(write func(io.Writer) error) ([]byte, error) {
	var compressed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed) // The level is valid.
	err := errors.Join(write(zipper), zipper.Close())
	return compressed.Bytes(), err
}
