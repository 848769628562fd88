package profile

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
)

// Select returns the machine as ONEAPI_DEVICE_SELECTOR shows it, such as
// "level_zero:gpu;!*:0". A selected tile becomes a root device. An empty selector
// changes nothing, and an error wraps [ur.ErrInvalidValue].
func (p *Profile) Select(selector string) (*Profile, error) {
	if len(selector) > maxSelector {
		return nil, fmt.Errorf("a device selector may have up to %d bytes (%w)", maxSelector, ur.ErrInvalidValue)
	}
	accepts, discards, err := parseSelector(selector)
	if err != nil {
		return nil, fmt.Errorf("device selector %q: %w (%w)", selector, err, ur.ErrInvalidValue)
	}
	if len(accepts) == 0 {
		accepts = []filter{{backend: wildcard, root: wildcard}}
	}
	first := map[ur.Backend]int{} // indices run on across the platforms of a back end
	return p.rearrange(func(platform *Platform) []*Device {
		base := first[platform.Backend()]
		first[platform.Backend()] += len(platform.devices)

		seen := map[position]bool{}
		for at := range matches(discards, platform, base) {
			seen[at] = true
		}
		var devices []*Device
		for at := range matches(accepts, platform, base) {
			if !seen[at] {
				seen[at] = true
				devices = append(devices, at.in(platform))
			}
		}
		return devices
	}), nil
}

const (
	wildcard    = "*"
	maxSelector = 4096
)

// filter is one device of a selector's term. Each part is the wildcard, a word or an
// index without leading zeros.
type filter struct {
	backend, root string
	levels        []string
}

// position is a platform's device or, unless tile is negative, one of its tiles.
type position struct{ root, tile int }

func (at position) in(platform *Platform) *Device {
	if at.tile < 0 {
		return platform.devices[at.root]
	}
	return platform.devices[at.root].Tile(at.tile)
}

func matches(filters []filter, platform *Platform, base int) iter.Seq[position] {
	backend := spell(platform.Backend())
	return func(yield func(position) bool) {
		for _, f := range filters {
			for i, d := range platform.devices {
				if !fits(f.backend, backend) || !fits(f.root, strconv.Itoa(base+i)) && f.root != spell(d.Type()) {
					continue
				}
				for _, tile := range f.tilesOf(d) {
					if !yield(position{i, tile}) {
						return
					}
				}
			}
		}
	}
}

// tilesOf returns the tiles that f picks of a device that it fits, or -1 for the whole.
func (f filter) tilesOf(d *Device) (tiles []int) {
	if len(f.levels) == 0 {
		return []int{-1}
	}
	// A tile has no tiles of its own, so a second level matches nothing.
	for tile := range d.traits.Tiles {
		if len(f.levels) == 1 && d.traits.Tiles > 1 && fits(f.levels[0], strconv.Itoa(tile)) {
			tiles = append(tiles, tile)
		}
	}
	return tiles
}

func fits(part, name string) bool { return part == wildcard || part == name }

func parseSelector(selector string) (accepts, discards []filter, err error) {
	var keys []string
	for term := range strings.SplitSeq(strings.ToLower(selector), ";") {
		term = strings.TrimSpace(term)
		if term == "" {
			continue
		}
		key, devices, ok := strings.Cut(term, ":")
		if !ok || strings.Contains(devices, ":") {
			return nil, nil, fmt.Errorf("want BACKEND:DEVICES with one colon, not %q", term)
		}
		key = strings.TrimSpace(key)
		if slices.Contains(keys, key) {
			return nil, nil, fmt.Errorf("%q is given twice; list its devices in one term", key)
		}
		keys = append(keys, key)
		backend, discard := strings.CutPrefix(key, "!")
		filters, err := parseFilters(backend, devices)
		if err != nil {
			return nil, nil, err
		}
		if discard {
			discards = append(discards, filters...)
		} else {
			accepts = append(accepts, filters...)
		}
	}
	return accepts, discards, nil
}

func parseFilters(backend, devices string) ([]filter, error) {
	backends := []string{"level_zero", "opencl", "cuda", "hip", "native_cpu", "offload", wildcard}
	if !slices.Contains(backends, backend) {
		return nil, suggest.Unknown("back end", backend, backends)
	}
	var filters []filter
	for device := range strings.SplitSeq(devices, ",") {
		parts := strings.Split(strings.TrimSpace(device), ".")
		if len(parts) > 3 {
			return nil, fmt.Errorf("%q has more than two dots", device)
		}
		words := []string{"gpu", "cpu", "fpga", wildcard}
		for i, part := range parts {
			index, err := strconv.ParseUint(part, 10, 31)
			switch {
			case part == "":
				return nil, fmt.Errorf("a device is missing in %q", backend+":"+devices)
			case i > 0 && parts[i-1] == wildcard && part != wildcard:
				return nil, fmt.Errorf(`only "*" may follow "*." in %q`, device)
			case err == nil:
				parts[i] = strconv.Itoa(int(index))
			case !slices.Contains(words, part):
				return nil, suggest.Unknown("device", part, words)
			}
			words = []string{wildcard}
		}
		filters = append(filters, filter{backend, parts[0], parts[1:]})
	}
	return filters, nil
}
