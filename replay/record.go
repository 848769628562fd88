package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"reflect"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/support/tracefile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Record chooses a back end, such as the Backend method of a loader.Library, and
// writes what reaches it to a file until the test ends. The option serves one mock.
// An error in writing fails t.
//
// Each command is finished before its call returns, so that the data recorded does
// not depend on timing. Fresh host and shared memory is zeroed for the same reason.
func Record(t urmock.TB, path string, newBackend urmock.NewBackend) urmock.Option {
	return urmock.WithBackend(func(table *handles.Table, report func(finding.Finding)) ur.API {
		log, err := tracefile.Create(path)
		if err != nil {
			t.Errorf("replay: %v", err)
			log = tracefile.New(io.Discard)
		}
		encoder := calljson.NewRecordingEncoder()
		r := &recorder{driver: newBackend(table, report), log: log, encoder: encoder, regions: newRegionFinder(encoder), copies: copies{}}
		t.Cleanup(func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			if err := log.Close(); err != nil {
				t.Errorf("replay: %v", err)
			}
		})
		return ur.Handler(r.serve)
	})
}

type recorder struct {
	driver ur.API

	// mu is not held while the driver runs.
	mu      sync.Mutex
	log     *tracefile.Log
	encoder *calljson.Encoder
	regions *regionFinder
	copies  copies
	line    []byte
	// active counts the calls in the driver, and callbacks those given to it.
	active, callbacks int
	// failure is the error of a command, kept for the program's next wait.
	failure error
}

func (r *recorder) serve(p ur.Params) error {
	call, regions, given := r.begin(p)
	err := call.Call(r.driver)
	var failure error
	if queue := effects.QueueOf(p); queue != 0 && err == nil && !r.isCapturing(queue) {
		failure = r.driver.QueueFinish(queue)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.active--
	r.failure = cmp.Or(r.failure, failure)
	e := effects.Of(p.Function())
	if e.Waits {
		err, r.failure = cmp.Or(err, r.failure), nil
	}
	var container []byte
	if mapping, ok := mappingIn(p); ok && err == nil {
		// The mapping is not yet among the allocations.
		container = r.regions.appendContainer(nil, mapping)
		if container == nil {
			r.copies.separate(mapping, r.regions)
		}
	}
	r.write(append(r.encoder.AppendCall(r.line, p, err), container...))
	if err != nil {
		return err
	}
	r.copies.forget(p, r.regions)
	if e.Allocates == effects.USM && e.OnHost {
		fresh, _ := effects.Allocated(p)
		clear(r.encoder.HostBytes(*fresh))
	}
	for _, region := range r.regions.after(p, regions) {
		r.writeRegion(region, given[region.name])
	}
	return nil
}

// isCapturing reports whether a queue records its commands in a graph, and so cannot be finished.
func (r *recorder) isCapturing(queue ur.Queue) bool {
	r.mu.Lock()
	mayBe := r.regions.captures > 0
	r.mu.Unlock()
	if !mayBe {
		return false
	}
	capturing, err := r.driver.QueueIsGraphCaptureEnabledExp(queue)
	return err == nil && capturing
}

// begin returns the call for the driver, its regions, and a copy of the parameters that
// it may change in part.
func (r *recorder) begin(p ur.Params) (ur.Params, []region, map[string][]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.active++
	for _, callback := range callbacksOf(p) {
		r.callbacks++
		callback.Set(r.watch(r.callbacks, reflect.ValueOf(callback.Interface())))
	}
	regions, given := r.regions.before(p), map[string][]byte{}
	for _, region := range regions {
		if region.sent != nil && region.before == nil {
			given[region.name] = bytes.Clone(region.data)
		}
	}
	return r.copies.forDriver(p, r.regions), regions, given
}

// write adds a line that was made in r.line.
func (r *recorder) write(line []byte) {
	r.log.Write(line)
	r.line = line[:0]
}

// writeRegion writes what a region sent, and the pages that differ from before, or all
// if it sent nothing.
func (r *recorder) writeRegion(region region, before []byte) {
	if region.before != nil {
		before = region.before
	}
	if sent := region.sent; sent != nil && !region.isImplied() {
		line := fmt.Appendf(r.line, `{"memory":%q,"size":%d,"sent":%q`, region.name, len(region.data), sent.data)
		if sent.pointers != "" {
			line = fmt.Appendf(line, `,"pointers":%q`, sent.pointers)
		}
		r.write(append(line, "}\n"...))
	}
	for start := 0; start < len(region.data); start += pageSize {
		end := min(start+pageSize, len(region.data))
		if page := region.data[start:end]; before == nil || !bytes.Equal(page, before[start:end]) {
			line := fmt.Appendf(r.line, `{"memory":%q,"offset":%d,"data":`, region.name, start)
			r.write(append(r.encoder.AppendData(line, page), "}\n"...))
		}
	}
}

// watch returns a function that records a callback and then makes it.
func (r *recorder) watch(number int, callback reflect.Value) reflect.Value {
	return reflect.MakeFunc(callback.Type(), func(args []reflect.Value) []reflect.Value {
		r.mu.Lock()
		line := fmt.Appendf(r.line, `{"callback":%d,"during":%t,"args":[`, number, r.active > 0)
		for i, arg := range args {
			if i > 0 {
				line = append(line, ',')
			}
			line = r.encoder.AppendValue(line, arg)
		}
		r.write(append(line, "]}\n"...))
		r.mu.Unlock()
		return callback.Call(args)
	})
}
