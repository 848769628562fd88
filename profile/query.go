package profile

import (
	"encoding"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// query is a device's or a platform's query, with its key in a file.
type query struct {
	info.Description
	key string
}

var (
	deviceQueries   = sync.OnceValue(func() []query { return queriesOf(ur.FunctionDeviceGetInfo, "UR_DEVICE_INFO_") })
	platformQueries = sync.OnceValue(func() []query { return queriesOf(ur.FunctionPlatformGetInfo, "UR_PLATFORM_INFO_") })
)

// queriesOf leaves out the queries that only a running machine can answer.
func queriesOf(function ur.Function, prefix string) []query {
	live := []ur.Property{
		ur.PlatformInfoAdapter, ur.DeviceInfoPlatform, ur.DeviceInfoReferenceCount, ur.DeviceInfoParentDevice,
		ur.DeviceInfoPartitionType, ur.DeviceInfoComponentDevices, ur.DeviceInfoCompositeDevice,
	}
	var queries []query
	for _, d := range info.All() {
		if d.Query.Function == function && !slices.Contains(live, d.Query.Property) {
			queries = append(queries, query{d, strings.ToLower(strings.TrimPrefix(d.Query.Property.String(), prefix))})
		}
	}
	return queries
}

func findQuery(queries []query, key string) (query, bool) {
	i := slices.IndexFunc(queries, func(q query) bool { return q.key == key })
	if i < 0 {
		return query{}, false
	}
	return queries[i], true
}

func keysOf(queries []query) []string {
	keys := make([]string, len(queries))
	for i, q := range queries {
		keys[i] = q.key
	}
	return keys
}

// spell names a value of one of UR's enums or flag sets as files and selectors do.
func spell(value encoding.TextMarshaler) string {
	text, _ := value.MarshalText()
	return strings.ToLower(string(text))
}
