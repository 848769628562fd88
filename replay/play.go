package replay

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/calljson"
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
		decoder := calljson.NewDecoder(table)
		p := &player{tape: openTape(path), decoder: decoder, regions: newRegionFinder(decoder.Encoder)}
		t.Cleanup(func() {
			if failure := p.finish(); failure != nil {
				t.Errorf("replay: %v", failure)
			}
		})
		return ur.Handler(p.serve)
	})
}

type player struct {
	// mu is not held while a callback runs.
	mu        sync.Mutex
	tape      *tape
	decoder   *calljson.Decoder
	regions   *regionFinder
	callbacks []reflect.Value
	failure   error
}

func (p *player) finish() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.failure, p.tape.close())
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

func (p *player) play(call ur.Params) (ur.Result, error) {
	p.callbacks = append(p.callbacks, callbacksOf(call)...)
	regions := p.regions.before(call)
	if err := p.callBack(true); err != nil {
		return 0, err
	}
	made := &trace.Record{JSON: `{"call":"` + call.Function().String() + `","in":` + string(p.decoder.AppendInputs(nil, call)) + "}"}
	r, err := p.tape.takeCall(made)
	if err != nil {
		return 0, err
	}
	if err := compare(r, call.Function(), made); err != nil {
		return 0, p.tape.at(r, err)
	}
	if p.tape.nextIs(trace.KindMemory) && gjson.Get(p.tape.next.JSON, "within").Exists() {
		container := p.tape.take(trace.KindMemory)
		if err := p.regions.place(call, gjson.Get(r.JSON, "out"), gjson.Parse(container.JSON)); err != nil {
			return 0, p.tape.at(container, err)
		}
	}
	if err := p.decoder.Outputs(call, gjson.Get(r.JSON, "out"), errorOf(r.Result)); err != nil {
		return 0, p.tape.at(r, err)
	}
	if r.Result == ur.Success {
		if err := p.moveData(r, p.regions.after(call, regions)); err != nil {
			return 0, fmt.Errorf("%w\n  %v", err, made)
		}
	}
	return r.Result, p.callBack(false)
}

// moveData checks what a call sent, and gives it what it read back.
func (p *player) moveData(recorded *trace.Record, regions []region) error {
	for _, region := range regions {
		isChecked := region.isRepeat
		for p.tape.nextIs(trace.KindMemory) && gjson.Get(p.tape.next.JSON, "memory").Str == region.name {
			r := p.tape.take(trace.KindMemory)
			line := gjson.Parse(r.JSON)
			if err := p.apply(region, line); err != nil {
				return p.tape.at(r, err)
			}
			isChecked = isChecked || region.sent == nil || line.Get("sent").Exists()
		}
		switch {
		case isChecked || len(region.data) == 0:
		case p.tape.err != nil:
			return p.tape.err
		case region.isKnown:
			return p.tape.at(recorded, fmt.Errorf("the data in %s differs from the recorded, which was as in the last call that reached it", region.name))
		default:
			return p.tape.at(recorded, fmt.Errorf("the recording lacks the data of %s: make it with replay.Record", region.name))
		}
	}
	if r := p.tape.take(trace.KindMemory); r != nil {
		return p.tape.at(r, fmt.Errorf("the call was not given the host memory %q", gjson.Get(r.JSON, "memory").Str))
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
	for p.failure == nil && p.tape.nextIs(trace.KindCallback) {
		line := gjson.Parse(p.tape.next.JSON)
		if !atStart && line.Get("during").Bool() {
			break
		}
		r, number := p.tape.take(trace.KindCallback), line.Get("callback").Int()
		if number < 1 || number > int64(len(p.callbacks)) {
			return p.tape.at(r, fmt.Errorf("the driver made callback %d here, but the program has set %d", number, len(p.callbacks)))
		}
		if err := p.invoke(p.callbacks[number-1], line.Get("args").Array()); err != nil {
			return p.tape.at(r, err)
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
