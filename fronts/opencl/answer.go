package opencl

import (
	"math"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// answer is the value of a query, as C lays it out.
type answer []byte

// reply is where an answer goes.
type reply struct {
	size         int
	value, total uintptr
}

func newReply(size, value word, total cabi.Ptr[int]) reply {
	return reply{int(min(size, math.MaxInt)), value, word(total)}
}

func (r *reply) read(_ *call, size, value word, total cabi.Ptr[int]) {
	*r = newReply(size, value, total)
}

// answer is [reply.give] for a query that may have failed.
func (r reply) answer(a answer, err error) error {
	if err != nil {
		return err
	}
	return r.give(a)
}

// give writes an answer to the caller's buffer. If the buffer is too short it writes nothing,
// not even the size.
func (r reply) give(a answer) error {
	if r.value != 0 && r.size < len(a) {
		return cl.InvalidValue
	}
	if len(a) > 0 {
		copy(cabi.Slice[byte](r.value, len(a)), a)
	}
	store(cabi.At[int](r.total), len(a))
	return nil
}

func value[T any](v T) (answer, error)                       { return ur.BytesOf(v), nil }
func array[T any](v []T) (answer, error)                     { return ur.Bytes(v), nil }
func text(s string) (answer, error)                          { return append(answer(s), 0), nil }
func truth(yes bool) (answer, error)                         { return value(when(yes, uint32(1))) }
func object[H handles.Typed](d *Driver, h H) (answer, error) { return value(address(d, h)) }

// when returns v if the condition holds, and otherwise zero.
func when[T any](condition bool, v T) (result T) {
	if condition {
		result = v
	}
	return result
}

// convert answers with what f makes of UR's answer.
func convert[H handles.Typed, T any](d *Driver, h H, key info.Key[H, T], f func(T) (answer, error)) (answer, error) {
	v, err := info.Get(d.mock, h, key)
	if err != nil {
		return nil, err
	}
	return f(v)
}

// forward answers as UR does.
func forward[H handles.Typed, T any](d *Driver, h H, key info.Key[H, T]) (answer, error) {
	query := key.Query()
	query.Object = handles.Handle(h)
	return info.Fetch(d.mock, query)
}

// related answers with the object that UR answers with.
func related[H, R handles.Typed](d *Driver, h H, key info.Key[H, R]) (answer, error) {
	return convert(d, h, key, func(other R) (answer, error) { return object(d, other) })
}

func (d *Driver) deviceList(devices []ur.Device) (answer, error) {
	addresses := make([]uintptr, len(devices))
	listObjects(d, outputList{array: addresses}, devices)
	return array(addresses)
}

// references answers with an object's reference count, which includes those that
// objects made from its native handle own.
func references[H handles.Typed](d *Driver, h H, key info.Key[H, uint32]) (answer, error) {
	return convert(d, h, key, func(count uint32) (answer, error) {
		_, native, err := d.mock.ObjectGetNativeExt(handles.Handle(h))
		return ur.BytesOf(max(count, 1) - 1 + max(native, 1)), err
	})
}

// givenProperties answers with the list that an object was made with.
func givenProperties[H handles.Typed](d *Driver, h H) (answer, error) {
	given, _ := recordOf(d, &d.properties, h)
	return array(given)
}

// ask makes a query whose answer the driver itself needs. If the object has no such answer, it
// returns zero. If the machine fails, as a test may make it, then no answer would be right, so
// the OpenCL call ends at once with that error. See [catchFailedQuery].
func ask[H handles.Typed, T any](d *Driver, h H, key info.Key[H, T]) T {
	v, err := info.Get(d.mock, h, key)
	switch ur.ResultOf(err) {
	case ur.ErrOutOfHostMemory, ur.ErrOutOfDeviceMemory, ur.ErrOutOfResources, ur.ErrDeviceLost, ur.ErrUninitialized, ur.ErrUnknown:
		panic(failedQuery{err})
	}
	return v
}

// failedQuery is what [ask] panics with. It never leaves the package.
type failedQuery struct{ cause error }

// catchFailedQuery, when deferred, turns a [failedQuery] into the function's error.
func catchFailedQuery(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failedQuery:
		*err = cause.cause
	default:
		panic(cause)
	}
}

// nameVersion is cl_name_version.
type nameVersion struct {
	version uint32
	name    [cl.NameVersionMaxNameSize]byte
}

func version(major, minor uint32) uint32 {
	return major<<(cl.VersionMinorBits+cl.VersionPatchBits) | minor<<cl.VersionPatchBits
}

// versioned returns each of the names with the one version.
func versioned(version uint32, names ...string) []nameVersion {
	all := make([]nameVersion, len(names))
	for i, name := range names {
		all[i].version = version
		copy(all[i].name[:cl.NameVersionMaxNameSize-1], name)
	}
	return all
}
