package profile

import (
	"maps"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Setting changes one fact about a device or a platform, as H says.
type Setting[H handles.Typed] struct{ apply func(*facts) }

// Set makes value the answer to a query. It has no effect on the answers that only
// a running machine knows: handles and reference counts.
func Set[H handles.Typed, T any](key info.Key[H, T], value T) Setting[H] {
	return setEncoded[H](key.Query().Property, info.Encode(value))
}

// SetEncoded is [Set] for a device's answer in the bytes that C would hold.
func SetEncoded(property ur.DeviceInfo, value []byte) Setting[ur.Device] {
	return setEncoded[ur.Device](property, append([]byte{}, value...))
}

// Refuse makes a query fail with [ur.ErrUnsupportedEnumeration], as drivers do with
// optional ones.
func Refuse[H handles.Typed, T any](key info.Key[H, T]) Setting[H] {
	return refuse[H](key.Query().Property)
}

func refuse[H handles.Typed](property ur.Property) Setting[H] {
	return Setting[H]{func(s *facts) { s.given[number(property)] = nil }}
}

func setEncoded[H handles.Typed](property ur.Property, value []byte) Setting[H] {
	if value == nil {
		value = []byte{} // nil stands for a refusal
	}
	return Setting[H]{func(s *facts) { s.given[number(property)] = value }}
}

// together makes one setting of several.
func together(settings ...Setting[ur.Device]) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) {
		for _, setting := range settings {
			setting.apply(s)
		}
	}}
}

// unset gives queries their defaults again.
func unset(properties ...ur.DeviceInfo) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) {
		for _, property := range properties {
			delete(s.given, uint32(property))
		}
	}}
}

// place tells a device its position among the machine's devices and GPUs.
func place(device, gpu int) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.position, s.gpuIndex = device, gpu }}
}

// Described is a [*Device] or a [*Platform].
type Described[H handles.Typed] interface{ factsOf(H) *facts }

// Get returns the answer to a query, or the zero value if it has none.
func Get[H handles.Typed, T any](from Described[H], key info.Key[H, T]) T {
	return get(from.factsOf(0), key)
}

// facts holds what is known about a device or a platform.
type facts struct {
	// given holds the answers that were set, and answers adds the defaults. A nil
	// answer is a refusal.
	given, answers map[uint32][]byte

	traits             Traits
	position, gpuIndex int
}

// edit returns a copy of s with the settings applied and no defaults yet.
func edit[H handles.Typed](s *facts, settings []Setting[H]) facts {
	changed := *s
	changed.given = make(map[uint32][]byte, len(s.given)+len(settings))
	maps.Copy(changed.given, s.given)
	for _, setting := range settings {
		setting.apply(&changed)
	}
	changed.answers = maps.Clone(changed.given)
	return changed
}

func (s *facts) answer(property uint32, dst []byte) (int, error) {
	value := s.answers[property]
	if value == nil {
		return 0, ur.ErrUnsupportedEnumeration
	}
	return ur.PutAnswer(dst, value)
}

func get[H handles.Typed, T any](s *facts, key info.Key[H, T]) T {
	var value, zero T
	if info.Decode(s.answers[number(key.Query().Property)], &value) != nil {
		return zero
	}
	return value
}

// fallback gives a query its answer, unless it has one.
func fallback[H handles.Typed, T any](s *facts, key info.Key[H, T], value T) {
	s.fallback(number(key.Query().Property), info.Encode(value))
}

func (s *facts) fallback(property uint32, value []byte) {
	if _, answered := s.answers[property]; !answered {
		s.answers[property] = append([]byte{}, value...)
	}
}

// number returns the enumerator of a device's or a platform's property.
func number(property ur.Property) uint32 {
	if device, ok := property.(ur.DeviceInfo); ok {
		return uint32(device)
	}
	platform, _ := property.(ur.PlatformInfo)
	return uint32(platform)
}
