package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/lazy"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// clinfoReport is the output of "clinfo --json". Devices has an element for each platform.
type clinfoReport struct {
	Platforms []clinfoObject
	Devices   []struct{ Online []clinfoObject }
}

// clinfoObject holds a platform's or a device's answers by their OpenCL names.
type clinfoObject map[string]any

func readClinfo(data []byte) (*Profile, error) {
	var report clinfoReport
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&report); err != nil {
		offset := len(data)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = int(syntax.Offset)
		} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset = int(mismatch.Offset)
		}
		line := 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
		return nil, &lineError{line, fmt.Errorf(`this is not the whole output of "clinfo --json": %w`, err)}
	}
	if len(report.Platforms) == 0 {
		return nil, errors.New("clinfo found no OpenCL platform on that machine")
	}
	if len(report.Devices) != len(report.Platforms) {
		return nil, errors.New(`this is not the whole output of "clinfo --json": it must list the devices of each platform`)
	}
	var platforms []*Platform
	var total int
	for i, object := range report.Platforms {
		total += len(report.Devices[i].Online)
		if max(total, i+1) > maxDevices {
			return nil, errTooManyDevices
		}
		platform, err := object.platform(report.Devices[i].Online)
		if err != nil {
			return nil, fmt.Errorf("platform %d: %w", i, err)
		}
		platforms = append(platforms, platform)
	}
	return New(platforms...), nil
}

func (o clinfoObject) platform(objects []clinfoObject) (*Platform, error) {
	devices := make([]*Device, len(objects))
	for i, object := range objects {
		var err error
		devices[i], err = object.device()
		if err != nil {
			return nil, fmt.Errorf("device %d: %w", i, err)
		}
	}
	settings, err := translate[ur.Platform](o, "CL_PLATFORM_", platformQueries())
	return NewPlatform(ur.BackendOpenCL, devices...).With(settings...), err
}

func (o clinfoObject) device() (*Device, error) {
	settings, err := translate[ur.Device](o, "CL_DEVICE_", deviceQueries())
	if err != nil {
		return nil, err
	}
	// clinfo omits the features that a device lacks, but a profile's defaults would supply
	// them.
	extensions, _ := o["CL_DEVICE_EXTENSIONS"].(string)
	has := func(extension string) bool { return slices.Contains(strings.Fields(extensions), extension) }
	implied := []Setting[ur.Device]{Tiles(1), Set(info.DeviceAtomic64, has("cl_khr_int64_base_atomics")), Set(info.DeviceBindlessImagesSupportExp, false)}
	if !has("cl_khr_fp16") {
		implied = append(implied, Set(info.DeviceHalfFPConfig, 0))
	}
	if !has("cl_khr_fp64") {
		implied = append(implied, Set(info.DeviceDoubleFPConfig, 0))
	}
	packet, _ := o["CL_DEVICE_PIPE_MAX_PACKET_SIZE"].(json.Number)
	svm, _ := o["CL_DEVICE_SVM_CAPABILITIES"].(map[string]any)
	svmKinds, _ := svm["capabilities"].([]any)
	implied = append(implied, Pipes(packet != "" && packet != "0"), FineGrainSVM(slices.Contains(svmKinds, "CL_DEVICE_SVM_FINE_GRAIN_BUFFER")))
	settings = append(implied, settings...)

	described := GPU(settings...)
	if slices.Contains(Get(described, info.DeviceSupportedPartitions), ur.DevicePartitionByAffinityDomain) {
		settings = append(settings, Tiles(2))
	}
	device := newDevice(described.Type(), settings)
	return device, device.check()
}

// translate returns a setting for each of the object's answers that UR has a query for.
func translate[H handles.Typed](o clinfoObject, prefix string, queries []query) ([]Setting[H], error) {
	var settings []Setting[H]
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if failure, _ := o[name].(string); o[name] == nil || clinfoFailure().MatchString(failure) {
			continue
		}
		for _, key := range keysFor(name, prefix) {
			q, known := findQuery(queries, key)
			if !known {
				continue
			}
			value, err := q.read(clinfoNode(key, o[name]))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			settings = append(settings, setEncoded[H](q.Query.Property, value))
		}
	}
	return settings, nil
}

// clinfoFailure is what clinfo prints in place of an answer that the driver refused.
var clinfoFailure = lazy.Regexp(`^<.*error.*>$`)

// keysFor returns the profile keys that an OpenCL query answers. Most queries map to the key
// of the same name.
func keysFor(name, prefix string) []string {
	switch key := strings.ToLower(strings.TrimPrefix(name, prefix)); {
	case name == "CL_PLATFORM_VENDOR":
		return []string{"vendor_name"}
	case name == "CL_DRIVER_VERSION":
		return []string{"driver_version"}
	case key == "queue_on_host_properties":
		return []string{key, "queue_properties"}
	case key == "atomic_memory_capabilities", key == "atomic_fence_capabilities":
		subject := strings.TrimSuffix(key, "capabilities")
		return []string{subject + "order_capabilities", subject + "scope_capabilities"}
	default:
		if renamed, ok := clinfoRenamed[key]; ok {
			return []string{renamed}
		}
		return []string{key}
	}
}

var clinfoRenamed = map[string]string{
	"uuid_khr":                                    "uuid",
	"pci_bus_info_khr":                            "pci_address",
	"partition_properties":                        "supported_partitions",
	"warp_size_nv":                                "sub_group_sizes_intel",
	"wavefront_width_amd":                         "sub_group_sizes_intel",
	"registers_per_block_nv":                      "max_registers_per_work_group",
	"id_intel":                                    "device_id",
	"ip_version_intel":                            "ip_version",
	"num_slices_intel":                            "gpu_eu_slices",
	"num_sub_slices_per_slice_intel":              "gpu_subslices_per_slice",
	"num_eus_per_sub_slice_intel":                 "gpu_eu_count_per_subslice",
	"num_threads_per_eu_intel":                    "gpu_hw_threads_per_eu",
	"host_mem_capabilities_intel":                 "usm_host_support",
	"device_mem_capabilities_intel":               "usm_device_support",
	"single_device_shared_mem_capabilities_intel": "usm_single_shared_support",
	"cross_device_shared_mem_capabilities_intel":  "usm_cross_shared_support",
}

// clinfoNode spells clinfo's value for a key as a profile would.
func clinfoNode(key string, value any) *yaml.Node {
	var items []any
	switch value := value.(type) {
	case map[string]any:
		// A flag set has its raw bits and, under a name that varies, a list of enumerators.
		for _, name := range slices.Sorted(maps.Keys(value)) {
			more, _ := value[name].([]any)
			items = append(items, more...)
		}
	case []any:
		items = value
	default:
		switch words := fmt.Sprint(value); {
		case key == "sub_group_sizes_intel":
			items = []any{value}
		case key == "pci_address":
			return text(strings.TrimPrefix(words, "PCI-E, "))
		case strings.HasSuffix(key, "type"):
			return scalar(strings.TrimPrefix(words, "CL_"))
		default:
			return scalar(words)
		}
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		for _, word := range enumerators(key, fmt.Sprint(item)) {
			list.Content = append(list.Content, scalar(word))
		}
	}
	if key == "type" && len(list.Content) > 0 {
		// OpenCL simulators report every device type at once, so prefer GPU.
		isGPU := func(n *yaml.Node) bool { return n.Value == "GPU" }
		return list.Content[max(slices.IndexFunc(list.Content, isGPU), 0)]
	}
	return list
}

// enumerators returns UR's names for an OpenCL enumerator in the answer for key. A vendor's
// own enumerator has none, and a number is returned as it is.
func enumerators(key, name string) []string {
	if !strings.HasPrefix(name, "CL_") {
		return []string{name}
	}
	for _, family := range clinfoFamilies {
		short, ok := strings.CutPrefix(name, family.prefix)
		if !ok || !strings.Contains(key, family.key) {
			continue
		}
		short = strings.TrimSuffix(short, "_INTEL")
		switch short {
		case "DEFAULT", "BY_NAMES", "BY_NAMES_EXT", "THREAD_LOCAL_EXEC_ENABLE":
			return nil
		case "ACCELERATOR", "CUSTOM":
			return []string{"FPGA"}
		case "ALL_DEVICES":
			return []string{"SYSTEM"}
		case "ACQ_REL":
			return []string{"ACQUIRE", "RELEASE", short}
		case "CONCURRENT_ATOMIC_ACCESS":
			return []string{"ATOMIC_CONCURRENT_ACCESS"}
		}
		return []string{short}
	}
	return nil
}

// clinfoFamilies gives the prefix of the enumerators that belong to the keys with
// some word in them.
var clinfoFamilies = []struct{ key, prefix string }{
	{"type", "CL_DEVICE_TYPE_"},
	{"fp_config", "CL_FP_"},
	{"queue", "CL_QUEUE_"},
	{"execution", "CL_EXEC_"},
	{"order", "CL_DEVICE_ATOMIC_ORDER_"},
	{"scope", "CL_DEVICE_ATOMIC_SCOPE_"},
	{"partitions", "CL_DEVICE_PARTITION_"},
	{"affinity", "CL_DEVICE_AFFINITY_DOMAIN_"},
	{"usm", "CL_UNIFIED_SHARED_MEMORY_"},
}
