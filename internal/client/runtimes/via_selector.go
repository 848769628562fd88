package runtimes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
)

// selector rewrites the user's device selector, which names the machine's own backends, so that
// it picks the same devices for a runtime that sees them all under the backend of v.
func (v Via) selector(users string, machine *profile.Profile) string {
	if _, err := machine.Select(users); err != nil {
		return users // The runtime says what is wrong with it.
	}
	terms := strings.FieldsFunc(strings.Join(strings.Fields(strings.ToLower(users)), ""), func(r rune) bool { return r == ';' })
	isDiscard := func(term string) bool { return term[0] == '!' }
	if !slices.ContainsFunc(terms, func(term string) bool { return !isDiscard(term) }) {
		terms = append(terms, "*:*")
	}
	// The loader leaves out the whole adapter if a term discards a device by its number. So what
	// the user discards is left out of the list instead.
	name := v.shortNames
	if slices.ContainsFunc(terms, isDiscard) {
		name = v.numbers
	}
	var accepted, discarded []string
	for _, term := range terms {
		backend, devices, _ := strings.Cut(strings.TrimPrefix(term, "!"), ":")
		list := &accepted
		if isDiscard(term) {
			list = &discarded
		} else if backend == v.backend() && len(picked(machine, backend, "*")) == 0 {
			backend = "*" // The machine lacks the adapter's backend, so that stands for any.
		}
		for device := range strings.SplitSeq(devices, ",") {
			*list = append(*list, name(machine, backend, device)...)
		}
	}
	accepted = slices.DeleteFunc(accepted, func(device string) bool { return slices.Contains(discarded, device) })
	if len(accepted) == 0 {
		return v.backend() + ":*;!" + v.backend() + ":*"
	}
	// The loader refuses a backend that is named twice.
	return v.backend() + ":" + strings.Join(accepted, ",")
}

// shortNames is [Via.numbers], but keeps a word such as "gpu" if it means the same to the adapter.
func (v Via) shortNames(machine *profile.Profile, backend, device string) []string {
	root, _, _ := strings.Cut(device, ".")
	meant := v.reached(picked(machine, backend, root))
	if _, err := strconv.Atoi(root); err != nil && len(meant) > 0 && slices.Equal(meant, v.reached(picked(machine, "*", root))) {
		return []string{device}
	}
	return v.numbers(machine, backend, device)
}

// numbers returns the adapter's number for each device or tile that one item of a term selects.
func (v Via) numbers(machine *profile.Profile, backend, device string) (numbers []string) {
	all := v.reached(machine.Devices())
	root, _, _ := strings.Cut(device, ".")
	for _, d := range v.reached(picked(machine, backend, root)) {
		number, tiles := strconv.Itoa(slices.Index(all, d)), device[len(root):]
		if tiles != ".*" {
			numbers = append(numbers, number+tiles)
			continue
		}
		for tile := range d.Traits().Tiles {
			numbers = append(numbers, number+"."+strconv.Itoa(tile))
		}
	}
	return numbers
}

// picked returns the root devices that one term selects.
func picked(machine *profile.Profile, backend, root string) []*profile.Device {
	selected, err := machine.Select(backend + ":" + root)
	if err != nil {
		return nil
	}
	return selected.Devices()
}

// reached returns those of some devices that the adapter lists. Level Zero has only GPUs.
func (v Via) reached(devices []*profile.Device) []*profile.Device {
	return slices.DeleteFunc(slices.Clone(devices), func(d *profile.Device) bool { return v == ViaLevelZero && d.Type() != ur.DeviceTypeGPU })
}
