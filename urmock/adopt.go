package urmock

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// A hook may hand out a value of its own making, such as ur.Device(1). The code under test
// does no wrong in using that, so from then on the back end takes it for a dummy.

const handleWidth = 8

func (m *Mock) adopt(h handles.Handle) { friend.Of(m.Handles).Adopt(h) }

// adoptAnswer adopts the handles, if any, in the answer to a query.
func (m *Mock) adoptAnswer(p ur.QueryParams, answer []byte) {
	if !answeredWithHandles()[p.Query().Property] {
		return
	}
	for value := range slices.Chunk(answer, handleWidth) {
		m.adopt(handles.Handle(binary.NativeEndian.Uint64(value)))
	}
}

var answeredWithHandles = sync.OnceValue(func() map[ur.Property]bool {
	properties := map[ur.Property]bool{}
	for _, key := range info.All() {
		element := key.Type
		if element.Kind() == reflect.Slice {
			element = element.Elem()
		}
		if element.Implements(reflect.TypeFor[interface{ Kind() handles.Kind }]()) {
			properties[key.Query.Property] = true
		}
	}
	return properties
})
