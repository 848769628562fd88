package calljson

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// WordSize is the size of a pointer.
const WordSize = 8

func (e *Encoder) noteAllocation(p ur.Params, kind effects.Kind) {
	returned, size := effects.Allocated(p)
	ptr := *returned
	if ptr.IsNil() {
		return
	}
	if kind == effects.Mapping || kind == effects.Global {
		if a := e.memory.startingAt(ptr); a != nil {
			a.users, a.Size = a.users+1, max(a.Size, size)
			e.memory.live.put(a.extent())
			return
		}
	}
	number := e.memory.count(string(kind))
	name, offset, isLocated := e.locate(ptr) // Findings use this name.
	if !isLocated || offset != 0 || kind == effects.Mapping {
		name = numbered(string(kind), number)
	}
	e.memory.add(&Allocation{Name: name, Ptr: ptr, Size: max(size, 0), users: 1})
}

func (e *Encoder) noteRelease(field reflect.Value) {
	ptr, _ := reflect.TypeAssert[ur.Ptr](field)
	if a := e.memory.startingAt(ptr); a != nil {
		a.users--
		if a.users == 0 {
			e.memory.remove(a)
		}
	}
}

// HostAllocations returns a recording's live allocations that the host can touch, by name.
func (e *Encoder) HostAllocations() []*Allocation {
	return slices.SortedFunc(maps.Keys(e.memory.onHost), func(a, b *Allocation) int { return cmp.Compare(a.Name, b.Name) })
}

// HostBytes returns the host memory from ptr to the end of its range, if it has any.
func (e *Encoder) HostBytes(ptr ur.Ptr) []byte {
	whole, offset, isHost := ptr.Host()
	if a := e.memory.find(ptr.Addr()); a != nil && !isHost {
		whole, offset, _ = a.Ptr.Add(int(ptr.Addr() - a.Ptr.Addr())).Host()
	}
	if offset < 0 || offset >= len(whole) {
		return nil
	}
	return whole[offset:]
}

func (e *Encoder) locate(ptr ur.Ptr) (name string, offset int, ok bool) {
	if e.Mock == nil || e.Mock.Sim == nil {
		return "", 0, false
	}
	place, ok := e.Mock.Inspect().Locate(ptr)
	return place.Allocation, place.Offset, ok
}

func (e *Encoder) isMapped(addr uint64) bool {
	if e.Mock != nil && friend.Of(e.Mock).Program() != nil {
		return friend.Of(e.Mock).Program().IsMapped(addr)
	}
	return memory.IsMapped(addr)
}

// appendPlace appends a pointer as allocation plus offset, if it is known as one.
func (e *Encoder) appendPlace(b []byte, ptr ur.Ptr) ([]byte, bool) {
	if a := e.memory.find(ptr.Addr()); a != nil {
		// Other host memory may happen to start where an allocation ends.
		whole, offset, _ := ptr.Host()
		if distance := int(ptr.Addr() - a.Ptr.Addr()); distance < a.Size || offset == len(whole) {
			return appendOffset(append(b, a.Name...), distance), true
		}
	}
	name, offset, ok := e.locate(ptr)
	return appendOffset(append(b, name...), offset), ok
}

func appendOffset(b []byte, offset int) []byte {
	if offset == 0 {
		return b
	}
	if offset > 0 {
		b = append(b, '+')
	}
	return strconv.AppendInt(b, int64(offset), 10)
}

func (e *Encoder) appendPtr(b []byte, ptr ur.Ptr) []byte {
	if ptr.IsNil() {
		return append(b, "null"...)
	}
	b, isNamed := e.appendPlace(append(b, '"'), ptr)
	switch whole, offset, isHost := ptr.Host(); {
	case isNamed:
	case isHost:
		b = appendOffset(append(strconv.AppendInt(append(b, "host["...), int64(len(whole)), 10), ']'), offset)
	case ptr == ur.PtrAt(ptr.Addr()):
		b = append(b, "unknown"...)
	default:
		b = append(b, "host"...)
	}
	return append(b, '"')
}

// AppendData appends the contents of memory.
func (e *Encoder) AppendData(b, data []byte) []byte { return e.appendBytes(b, data, false) }

// appendBytes writes data in hexadecimal or, if aligned words of it are pointers, as
// a list of the pointers and the pieces between them. In an argument, it also looks
// for pointers that no call handed out.
func (e *Encoder) appendBytes(b, data []byte, isArgument bool) []byte {
	written := 0
	for at, name := range e.pointers(data, isArgument) {
		if written == 0 {
			b = append(b, '[')
		}
		if at > written {
			b = append(appendHex(b, data[written:at]), ',')
		}
		b = append(append(append(b, '"'), name...), `",`...)
		written = at + WordSize
	}
	switch written {
	case 0:
		return appendHex(b, data)
	case len(data):
		return append(b[:len(b)-1], ']')
	}
	return append(appendHex(b, data[written:]), ']')
}

// Pointers yields the offset and the name of each pointer in the contents of memory.
// A name is valid until the next.
func (e *Encoder) Pointers(data []byte) iter.Seq2[int, []byte] { return e.pointers(data, false) }

func (e *Encoder) pointers(data []byte, isArgument bool) iter.Seq2[int, []byte] {
	const lowestPointer = 1 << 32
	return func(yield func(int, []byte) bool) {
		for at := 0; at+WordSize <= len(data); at += WordSize {
			word := binary.LittleEndian.Uint64(data[at:])
			if word < lowestPointer || !isArgument && !e.memory.mayHave(word) {
				continue
			}
			e.name = e.nameWord(e.name[:0], word, isArgument)
			if len(e.name) > 0 && !yield(at, e.name) {
				return
			}
		}
	}
}

// Freed stands in a recording for a word that points to freed memory.
const Freed = "freed"

// nameWord appends nothing unless word is a pointer.
func (e *Encoder) nameWord(b []byte, word uint64, isArgument bool) []byte {
	// Under the race detector Go's heap is where any pair such as 256, 192 points.
	const raceHeap = 192
	if isArgument || e.memory.find(word) != nil {
		if named, ok := e.appendPlace(b, ur.PtrAt(word)); ok {
			return named
		}
	}
	switch {
	case e.memory.wasFreed(word):
		return append(b, Freed...)
	case isArgument && word>>32 != raceHeap && e.isMapped(word):
		return append(b, "host"...)
	}
	return b
}

func appendHex(b, data []byte) []byte { return append(hex.AppendEncode(append(b, '"'), data), '"') }

func appendDigest(b, data []byte) []byte {
	sum := sha256.Sum256(data)
	b = strconv.AppendInt(append(b, `{"size":`...), int64(len(data)), 10)
	return append(appendHex(append(b, `,"sha256":`...), sum[:8]), '}')
}

// IsAllocated reports whether ptr is inside an allocation that has not been freed.
func (e *Encoder) IsAllocated(ptr ur.Ptr) bool {
	a := e.memory.find(ptr.Addr())
	return a != nil && ptr.Addr()-a.Ptr.Addr() < uint64(a.Size)
}
