package capi

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/process/guest"
	"github.com/urmock/urmock/ur"
)

// target is where a hook goes.
type target struct {
	*callbacks.Point[ur.Params]
	functions []ur.Function
	shape     abi.Shape
}

// target returns the point of some entry points, for a hook that takes params.
func (m *Mock) target(pattern string, params ParamsType) (target, error) {
	named, err := entryPoints(pattern)
	if err != nil {
		return target{}, err
	}
	shape, err := params.shape(named)
	if err != nil {
		return target{}, err
	}
	p := m.api.process
	p.SettleFailedWaits()
	return target{p.Mock.On.Any(named.functions...), named.functions, shape}, nil
}

// Hook adds a before, replace or after hook.
func (m *Mock) Hook(phase abi.Phase, pattern string, function Function) (ID, error) {
	point, err := m.target(pattern, function.Params())
	if err != nil {
		return 0, err
	}
	add := map[abi.Phase]func(func(ur.Params) error) *callbacks.Hook{abi.Before: point.Before, abi.Replace: point.Replace, abi.After: point.After}
	c := m.newClosure(function, point.shape, phase)
	hook := add[phase](c.hook)
	hook.OnRemove(c.retire)
	return m.add(&Item{undo: hook.Remove}), nil
}

// Fail makes every call fail.
func (m *Mock) Fail(pattern string, result ur.Result) (ID, error) {
	return m.addFault(pattern, ParamsType{}, result, func(point target) *callbacks.Hook { return point.Fail(result) })
}

// FailNth makes the nth call from now fail.
func (m *Mock) FailNth(pattern string, n int, result ur.Result) (ID, error) {
	if n < 1 {
		return 0, fmt.Errorf("calls are counted from 1, so there is no call %d", n)
	}
	return m.addFault(pattern, ParamsType{}, result, func(point target) *callbacks.Hook { return point.FailNth(n, result) })
}

// FailWhen makes the calls fail for which a condition holds.
func (m *Mock) FailWhen(pattern string, when Function, result ur.Result) (ID, error) {
	return m.addFault(pattern, when.Params(), result, func(point target) *callbacks.Hook {
		c := m.newClosure(when, point.shape, abi.Before)
		hook := point.FailWhen(c.holds, result)
		hook.OnRemove(c.retire)
		return hook
	})
}

func (m *Mock) addFault(pattern string, params ParamsType, result ur.Result, add func(target) *callbacks.Hook) (ID, error) {
	if int32(result) <= 0 {
		return 0, errors.New("a fault needs an error to fail with")
	}
	point, err := m.target(pattern, params)
	if err != nil {
		return 0, err
	}
	p := m.api.process
	unfired := func() []*callbacks.Fault { return callbacks.Unfired(p.Mock.On.Function(point.functions[0])) }
	older, at := unfired(), p.Mock.Handles.Here()
	hook := add(point)
	added := slices.DeleteFunc(unfired(), func(f *callbacks.Fault) bool { return slices.Contains(older, f) })
	isIdle := false
	remove := func() {
		isIdle = len(added) > 0 && slices.Contains(unfired(), added[0])
		hook.Remove()
	}
	return m.add(&Item{undo: sync.OnceFunc(remove), remark: func() []guest.Outcome {
		if !isIdle {
			return nil
		}
		message := fmt.Sprintf("the fault %v failed no call to %s", result, pattern)
		if fault := added[0]; fault.Nth > 1 {
			message += fmt.Sprintf(": it was for call %d, and there were only %d", fault.Nth, fault.Calls())
		}
		return m.warning(message, "it was added", at)
	}}), nil
}

// Gate adds a gate that holds the calls for which when, unless it is nil, holds.
func (m *Mock) Gate(pattern string, when Function) (ID, error) {
	var params ParamsType
	if when != nil {
		params = when.Params()
	}
	point, err := m.target(pattern, params)
	if err != nil {
		return 0, err
	}
	if when == nil {
		gate := point.Gate()
		return m.add(&Item{gate: gate, undo: gate.Release}), nil
	}
	c := m.newClosure(when, point.shape, abi.Before)
	gate := point.GateWhen(c.holds)
	return m.add(&Item{gate: gate, undo: func() {
		gate.Release()
		c.retire()
	}}), nil
}

var errNoGate = errors.New("it is not a gate")

// WaitAtGate blocks until a call is at the gate.
func (i *Item) WaitAtGate() error {
	switch {
	case i.gate == nil:
		return errNoGate
	case i.gate.Wait() != nil:
		return errors.New("no call reached the gate")
	}
	return nil
}

// FailAtGate removes the gate, and makes its calls fail.
func (i *Item) FailAtGate(result ur.Result) error {
	if i.gate == nil {
		return errNoGate
	}
	i.gate.Fail(result)
	return nil
}
