package scenario

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/support/lazy"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
)

var (
	validName = lazy.Regexp(`^[A-Za-z][A-Za-z0-9_]*$`)
	// machineName matches the names that every script starts with.
	machineName = lazy.Regexp(`^(adapter|platform|device|gpu|cpu)(\d{0,4})$`)
)

// bind gives a value a name. The name "_" drops it.
func (s *script) bind(name string, value reflect.Value) error {
	if name == "_" {
		return nil
	}
	if !validName().MatchString(name) || isNull(name) {
		return fmt.Errorf("%q cannot be a name: use letters, digits and _, starting with a letter", name)
	}
	if value.Type() == bytesType {
		if err := s.memory.addBytes(value.Bytes()); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The value is copied out of the params that it may be a field of.
	s.names[name] = reflect.ValueOf(value.Interface())
	return nil
}

// named returns the value of a name such as "queue", or of an element of a list
// such as "devices.1".
func (s *script) named(text string) (value reflect.Value, ok bool) {
	name, index, isElement := strings.Cut(text, ".")
	s.mu.Lock()
	value, ok = s.names[name]
	s.mu.Unlock()
	switch {
	case !ok:
		return s.machinePart(text)
	case !isElement:
		return value, true
	}
	i, err := strconv.Atoi(index)
	if err != nil || value.Kind() != reflect.Slice || i < 0 || i >= value.Len() {
		return reflect.Value{}, false
	}
	return value.Index(i), true
}

// machinePart finds a name such as "gpu" or "platform1". Its calls are not hooked or counted.
func (s *script) machinePart(name string) (reflect.Value, bool) {
	match := machineName().FindStringSubmatch(name)
	if match == nil {
		return reflect.Value{}, false
	}
	api := s.open().Backend()
	// A part that cannot be listed is reported as an unknown name.
	adapters, _ := api.AdapterGet()
	var platforms []ur.Platform
	for _, adapter := range adapters {
		more, _ := api.PlatformGet(adapter)
		platforms = append(platforms, more...)
	}
	parts := reflect.ValueOf(platforms)
	switch match[1] {
	case "platform":
	case "adapter":
		parts = reflect.ValueOf(adapters)
	default:
		kind := map[string]ur.DeviceType{"device": ur.DeviceTypeAll, "gpu": ur.DeviceTypeGPU, "cpu": ur.DeviceTypeCPU}[match[1]]
		var devices []ur.Device
		for _, platform := range platforms {
			more, _ := api.DeviceGet(platform, kind)
			devices = append(devices, more...)
		}
		parts = reflect.ValueOf(devices)
	}
	i, _ := strconv.Atoi(match[2])
	if i >= parts.Len() {
		return reflect.Value{}, false
	}
	return parts.Index(i), s.bind(name, parts.Index(i)) == nil
}

func (s *script) unknownName(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := slices.AppendSeq([]string{"adapter", "platform", "gpu", "null"}, maps.Keys(s.names))
	slices.Sort(known)
	return suggest.Unknown("name", name, known)
}

// describe prints a value, with the script's own names for the handles in it.
func (s *script) describe(value reflect.Value) string {
	text := ur.FormatValue(value.Interface())
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, isHandle := reflect.TypeAssert[handle](value); isHandle {
		for _, name := range slices.Sorted(maps.Keys(s.names)) {
			if s.names[name].Type() == value.Type() && s.names[name].Equal(value) {
				return name + " (" + text + ")"
			}
		}
	}
	return text
}
