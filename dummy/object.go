package dummy

import (
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// object is what each handle that the back end makes names.
type object struct {
	handles.Object
	// native is the native handle that the object was made from, if any.
	native ur.NativeHandle

	mu sync.Mutex
	// size is that of a buffer. Its contents are allocated when they are first needed.
	size     int
	contents []byte
}

// add makes an object for an output of p.
func (b *Backend) add(p ur.Params, kind handles.Kind) handles.Handle {
	o := &object{}
	if buffer, ok := p.(*ur.MemBufferCreateParams); ok {
		o.size = buffer.Size
		if buffer.Flags&ur.MemFlagUseHostPointer != 0 && buffer.Properties != nil && buffer.Size > 0 {
			if data, _, ok := buffer.Properties.Host.Spanning(buffer.Size).Host(); ok && len(data) >= buffer.Size {
				o.contents = data[:buffer.Size]
			}
		}
	}
	return friend.Of(b.table).AddDummy(&o.Object, kind, o, b.parent(p, kind), handles.Site{})
}

// Finalize drops the contents, since the table remembers dead objects for a while.
func (o *object) Finalize() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.size, o.contents = 0, nil
}

// bytes returns a buffer's contents, or nil if the host has no room for them.
func (o *object) bytes() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.contents == nil && o.size > 0 {
		o.contents, _ = hostMemory(o.size) // The buffer can do without.
	}
	return o.contents
}

// contents returns the bytes of a buffer that the back end made, or the payload of any other dummy.
func contents(o *handles.Object) []byte {
	if own, ok := o.Value().(*object); ok {
		return own.bytes()
	}
	return o.Payload()
}

// Contents returns the bytes of a buffer, or the payload of another dummy, in the back end's table.
func (f friends) Contents(h handles.Handle) []byte {
	if o := f.backend.table.Find(h); o != nil {
		return contents(o)
	}
	return nil
}
