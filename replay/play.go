package replay

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/calljson"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// ErrDiverged is wrapped by the error of the first call that the recording cannot
// answer, and of all after it. It wraps [ur.ErrDeviceLost].
var ErrDiverged = fmt.Errorf("the program has left its recording: %w", ur.ErrDeviceLost)

// From chooses the back end that answers from a file made by [Record]. The first
// call that differs from the recorded one fails t, and so do recorded calls that
// have not been made when the test ends.
func From(t urmock.TB, path string) urmock.Option {
	return urmock.WithBackend(func(table *handles.Table, _ func(finding.Finding)) ur.API {
		p := &player{path: path, decoder: calljson.NewDecoder(table)}
		p.reach.encoder = p.decoder.Encoder
		p.load()
		t.Cleanup(func() {
			if failure := p.finish(); failure != nil {
				t.Errorf("replay: %v", failure)
			}
		})
		return ur.Handler(p.serve)
	})
}

type player struct {
	path string

	// mu is not held while a callback runs.
	mu      sync.Mutex
	decoder *calljson.Decoder
	reach   reach
	// records are those yet to be played, and cut says why no more follow, if it is known.
	records   []*trace.Record
	cut       error
	callbacks []reflect.Value
	failure   error
}

func (p *player) load() {
	for r, err := range trace.Open(p.path) {
		switch {
		case errors.Is(err, trace.ErrTruncated):
			p.cut = err
		case err != nil:
			p.failure = err
		case r.Kind == trace.KindCommand || r.Kind == trace.KindITT:
			p.failure = p.at(r, errors.New("this is a trace of the simulator, which has no data: make a recording with replay.Record"))
			return
		default:
			p.records = append(p.records, r)
		}
	}
}

func (p *player) finish() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.failure != nil:
		return p.failure
	case len(p.records) > 0:
		return p.at(p.records[0], fmt.Errorf("the program ended, but the recording goes on\n- %v", p.records[0]))
	}
	return p.cut
}

func (p *player) at(r *trace.Record, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", p.path, r.Line, err)
}

func (p *player) serve(call ur.Params) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure == nil {
		result, err := p.play(call)
		// A call made by a callback may have failed first.
		if p.failure == nil && err == nil {
			return errorOf(result)
		}
		if p.failure == nil {
			p.failure = fmt.Errorf("%w%s", err, caller())
		}
	}
	return fmt.Errorf("replay: %v: %w", call.Function(), ErrDiverged)
}

func errorOf(result ur.Result) error {
	if result == ur.Success {
		return nil
	}
	return result
}

func caller() string {
	var text strings.Builder
	text.WriteString("\nthe call was made at")
	for _, frame := range handles.Stack().Frames() {
		text.WriteString("\n    " + frame.String())
	}
	return text.String()
}

// take returns the next record if it is of that kind, or else nil.
func (p *player) take(kind trace.Kind) (r *trace.Record) {
	if len(p.records) > 0 && p.records[0].Kind == kind {
		r, p.records = p.records[0], p.records[1:]
	}
	return r
}

func (p *player) play(call ur.Params) (ur.Result, error) {
	p.callbacks = append(p.callbacks, callbacksOf(call)...)
	regions := p.reach.before(call)
	if err := p.callBack(true); err != nil {
		return 0, err
	}
	made := &trace.Record{JSON: fmt.Sprintf(`{"call":"%v","in":%s}`, call.Function(), p.decoder.AppendInputs(nil, call))}
	r := p.take(trace.KindCall)
	switch {
	case r == nil && len(p.records) > 0:
		return 0, p.at(p.records[0], errors.New("want a call"))
	case r == nil && p.cut != nil:
		return 0, fmt.Errorf("%w\n+ %v", p.cut, made)
	case r == nil:
		return 0, fmt.Errorf("%s: the recording ended, but the program goes on\n+ %v", p.path, made)
	}
	if err := compare(r, call.Function(), made); err != nil {
		return 0, p.at(r, err)
	}
	if err := p.decoder.Outputs(call, gjson.Get(r.JSON, "out"), errorOf(r.Result)); err != nil {
		return 0, p.at(r, err)
	}
	if r.Result == ur.Success {
		if err := p.moveData(made, p.reach.after(call, regions)); err != nil {
			return 0, err
		}
	}
	return r.Result, p.callBack(false)
}

// moveData checks what a call sent, and gives it what it read back.
func (p *player) moveData(call *trace.Record, regions []region) error {
	isRecorded := make([]bool, len(regions))
	i := 0
	for r := p.take(trace.KindMemory); r != nil; r = p.take(trace.KindMemory) {
		line := gjson.Parse(r.JSON)
		name := line.Get("memory").Str
		for i < len(regions) && regions[i].name != name {
			i++
		}
		if i == len(regions) {
			return p.at(r, fmt.Errorf("the call was not given the host memory %q\n  %v", name, call))
		}
		isRecorded[i] = true
		if err := p.apply(regions[i], line); err != nil {
			return p.at(r, fmt.Errorf("%w\n  %v", err, call))
		}
	}
	if i := slices.Index(isRecorded, false); i >= 0 {
		return fmt.Errorf("%s: the recording lacks the data of %s: make it with replay.Record\n  %v", p.path, regions[i].name, call)
	}
	return nil
}

func (p *player) apply(region region, line gjson.Result) error {
	if line.Get("sent").Exists() {
		return compareData(line, region)
	}
	data, err := p.decoder.Data(line.Get("data"))
	if err != nil {
		return err
	}
	offset := line.Get("offset").Int()
	if len(data) == 0 || offset < 0 || offset > int64(len(region.data)-len(data)) {
		return fmt.Errorf("%d bytes at offset %d are no part of the %d of %s", len(data), offset, len(region.data), region.name)
	}
	copy(region.data[offset:], data)
	return nil
}

// callBack makes the callbacks that come next: all of them at the start of a call,
// and at its end those that the driver made between calls.
func (p *player) callBack(atStart bool) error {
	for p.failure == nil && len(p.records) > 0 && p.records[0].Kind == trace.KindCallback {
		line := gjson.Parse(p.records[0].JSON)
		if !atStart && line.Get("during").Bool() {
			break
		}
		r, number := p.take(trace.KindCallback), line.Get("callback").Int()
		if number < 1 || number > int64(len(p.callbacks)) {
			return p.at(r, fmt.Errorf("the driver made callback %d here, but the program has set %d", number, len(p.callbacks)))
		}
		if err := p.invoke(p.callbacks[number-1], line.Get("args").Array()); err != nil {
			return p.at(r, err)
		}
	}
	return nil
}

func (p *player) invoke(callback reflect.Value, recorded []gjson.Result) error {
	if len(recorded) != callback.Type().NumIn() {
		return fmt.Errorf("a %v does not take %d arguments", callback.Type(), len(recorded))
	}
	args := make([]reflect.Value, len(recorded))
	for i := range args {
		args[i] = reflect.New(callback.Type().In(i)).Elem()
		if err := p.decoder.Value(args[i], recorded[i]); err != nil {
			return err
		}
	}
	p.mu.Unlock()
	defer p.mu.Lock()
	callback.Call(args)
	return nil
}
