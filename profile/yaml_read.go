package profile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

const formatVersion = 1

// entry is one key of a mapping, in lower case, and its value.
type entry struct {
	key   string
	line  int
	value *yaml.Node
}

// at adds the entry's line and key to an error about its value.
func (e entry) at(err error) error {
	if _, placed := errors.AsType[*lineError](err); placed || err == nil {
		return err
	}
	return &lineError{e.line, fmt.Errorf("%s: %w", e.key, err)}
}

func (e entry) unknown(what string, known []string) error {
	return &lineError{e.line, suggest.Unknown(what, e.key, known)}
}

func readYAML(data []byte) (*Profile, error) {
	root, err := document(data)
	if err != nil {
		return nil, err
	}
	entries, err := mapping(root, "a profile")
	if err != nil {
		return nil, err
	}
	var versioned bool
	var platforms []*Platform
	// The version goes first, as it explains any other fault in a newer file.
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == "version" }); i >= 0 {
		if version := entries[i]; version.value.Value != fmt.Sprint(formatVersion) {
			return nil, version.at(fmt.Errorf("this urmock reads version %d, not %q", formatVersion, version.value.Value))
		}
		entries, versioned = slices.Delete(entries, i, i+1), true
	}
	for _, e := range entries {
		if e.key != "platforms" {
			return nil, e.unknown("key", []string{"version", "platforms"})
		}
		platforms, err = readPlatforms(e.value)
		if err != nil {
			return nil, e.at(err)
		}
	}
	switch {
	case !versioned:
		return nil, &lineError{root.Line, fmt.Errorf(`a profile needs the line "version: %d"`, formatVersion)}
	case len(entries) == 0:
		return nil, &lineError{root.Line, errors.New(`a profile needs a list of "platforms"`)}
	}
	return New(platforms...), nil
}

func resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// mapping returns the entries of node, merged ones included, in the file's order.
func mapping(node *yaml.Node, what string) ([]entry, error) {
	node = resolve(node)
	if node.Kind != yaml.MappingNode {
		return nil, &lineError{node.Line, fmt.Errorf(`%s is made of "key: value" lines, with a space after each colon`, what)}
	}
	var values map[string]yaml.Node
	if err := node.Decode(&values); err != nil {
		return nil, &lineError{node.Line, err}
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		lines[pair[0].Value] = pair[0].Line
	}
	var entries []entry
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		e := entry{strings.ToLower(key), cmp.Or(lines[key], value.Line), resolve(&value)}
		if slices.ContainsFunc(entries, func(other entry) bool { return other.key == e.key }) {
			return nil, e.at(errors.New("is given twice"))
		}
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.line, b.line) })
	return entries, nil
}

func list(node *yaml.Node) ([]*yaml.Node, error) {
	if node.Kind != yaml.SequenceNode {
		return nil, errors.New(`want a list, each item starting with "- "`)
	}
	return node.Content, nil
}

func readPlatforms(node *yaml.Node) ([]*Platform, error) {
	items, err := list(node)
	var platforms []*Platform
	var devices int
	for _, item := range items {
		platform, err := readPlatform(item)
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, platform)
		devices += len(platform.devices)
		if max(devices, len(platforms)) > maxDevices {
			return nil, errTooManyDevices
		}
	}
	return platforms, err
}

func readPlatform(node *yaml.Node) (*Platform, error) {
	entries, err := mapping(node, "a platform")
	if err != nil {
		return nil, err
	}
	var devices []*Device
	var settings []Setting[ur.Platform]
	for _, e := range entries {
		if e.key == "devices" {
			devices, err = readDevices(e.value)
		} else {
			settings, err = appendAnswers(settings, e, "platform key", platformQueries(), "devices")
		}
		if err != nil {
			return nil, e.at(err)
		}
	}
	return NewPlatform(ur.BackendLevelZero, devices...).With(settings...), nil
}

func readDevices(node *yaml.Node) ([]*Device, error) {
	items, err := list(node)
	var devices []*Device
	for _, item := range items {
		device, count, err := readDevice(item)
		if err != nil {
			return nil, err
		}
		if len(devices)+int(count) > maxDevices {
			return nil, errTooManyDevices
		}
		devices = append(devices, slices.Repeat([]*Device{device}, int(count))...)
	}
	return devices, err
}

func readDevice(node *yaml.Node) (device *Device, count uint32, err error) {
	entries, err := mapping(node, "a device")
	if err != nil {
		return nil, 0, err
	}
	kind, count := ur.DeviceTypeGPU, uint32(1)
	var settings []Setting[ur.Device]
	for _, e := range entries {
		switch {
		case e.key == "count":
			err = readInto(e.value, &count)
			if err == nil && count == 0 {
				err = errors.New("want at least 1")
			}
		case e.key == "type":
			err = readInto(e.value, &kind)
		case slices.Contains(traitKeys(), e.key):
			var setting Setting[ur.Device]
			setting, err = readTrait(e)
			settings = append(settings, setting)
		default:
			settings, err = appendAnswers(settings, e, "device key", deviceQueries(), append(traitKeys(), "count")...)
		}
		if err != nil {
			return nil, 0, e.at(err)
		}
	}
	device = newDevice(kind, settings)
	if err := device.check(); err != nil {
		return nil, 0, &lineError{node.Line, err}
	}
	return device, count, nil
}

// appendAnswers adds what e says about queries: one's answer, or which are refused.
func appendAnswers[H handles.Typed](settings []Setting[H], e entry, what string, queries []query, otherKeys ...string) ([]Setting[H], error) {
	if e.key == "unsupported" {
		var keys []string
		err := readInto(e.value, &keys)
		for _, key := range keys {
			q, known := findQuery(queries, strings.ToLower(key))
			if !known {
				return nil, suggest.Unknown("query", key, keysOf(queries))
			}
			settings = append(settings, refuse[H](q.Query.Property))
		}
		return settings, err
	}
	q, known := findQuery(queries, e.key)
	if !known {
		return nil, e.unknown(what, slices.Concat(keysOf(queries), otherKeys, []string{"unsupported"}))
	}
	value, err := q.read(e.value)
	return append(settings, setEncoded[H](q.Query.Property, value)), err
}

// check refuses a device from a file on which nothing could run.
func (d *Device) check() error {
	switch {
	case d.kind < ur.DeviceTypeGPU || d.kind > ur.DeviceTypeVPU:
		return fmt.Errorf("a device's type is gpu, cpu, fpga, mca or vpu, not %s", spell(d.kind))
	case Get(d, info.DeviceMaxComputeUnits) == 0 || Get(d, info.DeviceMaxWorkGroupSize) == 0:
		return errors.New("max_compute_units and max_work_group_size must be above zero")
	case len(Get(d, info.DeviceMaxWorkItemSizes)) != int(Get(d, info.DeviceMaxWorkItemDimensions)):
		return fmt.Errorf("max_work_item_sizes needs %d numbers, one for each dimension", Get(d, info.DeviceMaxWorkItemDimensions))
	}
	return nil
}
