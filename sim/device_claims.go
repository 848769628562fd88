package sim

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/unmodelled"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// fallback lets [Machine] embed a handler without exporting it.
type fallback = ur.Handler

// answerUnmodelled answers an entry point that is not modelled.
func (m *Machine) answerUnmodelled(call ur.Params) error {
	if claims := unmodelled.Claims(call.Function()); claims != nil {
		m.reportIfClaimed(m.devicesIn(call), call.Function(), claims...)
	}
	return ur.ErrUnsupportedFeature
}

// reportIfClaimed is called for a feature that is about to be refused. If a device's profile
// claims the feature, the program is not at fault, and a finding says so.
func (m *Machine) reportIfClaimed(devices []*device, use fmt.Stringer, claims ...info.Key[ur.Device, bool]) {
	for _, claim := range claims {
		if slices.ContainsFunc(devices, func(d *device) bool { return ask(d, claim) }) {
			message := misuse.Phrasef("%v is not modelled, though the device claims %v", use, claim.Query().Property)
			m.config.Report(message.Finding(finding.Unsupported, misuse.At(nil, "it was called", handles.Stack())))
			return
		}
	}
}

// devicesIn returns the devices that a call is about: those of the last of its arguments
// that has any, as a context comes before its device. Failing that, it returns all.
func (m *Machine) devicesIn(call ur.Params) (devices []*device) {
	for _, p := range m.installed().platforms {
		devices = append(devices, p.devices...)
	}
	for _, argument := range reflect.ValueOf(call).Elem().Fields() {
		switch h := argument.Interface().(type) {
		case ur.Context:
			if c, err := find(m, h, dummyContext); err == nil {
				devices = c.devices
			}
		case ur.Queue:
			if q, err := find(m, h, dummyQueue); err == nil {
				devices = []*device{q.device}
			}
		case ur.Device:
			if d, err := find(m, h, dummyDevice); err == nil {
				devices = []*device{d}
			}
		}
	}
	return devices
}
