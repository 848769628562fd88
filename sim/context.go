package sim

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type context struct {
	object
	deleters subscribers[ur.ContextExtendedDeleter]
	// devices are held until the context dies.
	devices     []*device
	firstDevice [1]*device
	// era is the machine's era when the context was made; see loss.go.
	era uint64
	// pools is guarded by Machine.mu.
	pools map[*device]*devicePools
}

func (m *Machine) context(fn ur.Function, h ur.Context) (*context, error) {
	return lookup(m, fn, h, dummyContext)
}

func dummyContext(m *Machine, o *handles.Object) *context {
	d := m.defaultDevice()
	if parent := o.Parent(); parent != nil && parent.Handle().Kind() == handles.Device {
		d = valueOf(m, parent, dummyDevice)
	}
	c := &context{era: m.era.Load()}
	c.include(d)
	return c
}

func (c *context) include(d *device) {
	if c.devices == nil {
		c.devices = c.firstDevice[:0]
	}
	if !slices.Contains(c.devices, d) && d.keep() {
		c.devices = append(c.devices, d)
	}
}

func (c *context) Finalize() {
	// The deleters run while the native context and the pools are still there.
	for _, deleter := range slices.Backward(c.deleters.all()) {
		(*deleter)()
	}
	c.object.Finalize()
	for _, pools := range c.pools {
		pools.end()
	}
	for _, d := range c.devices {
		d.letGo()
	}
}

func (c *context) lend() ur.Context { return ur.Context(c.Lend()) }

// isDummy reports whether the test made the object's handle, or the machine made it up as the
// parent of such an object. A dummy passes every check of context and device.
func (o *object) isDummy() bool { return o.Object != &o.own }

// has reports whether d is one of the context's devices, a part of one, or made up of some.
func (c *context) has(d *device) bool {
	if c.isDummy() || d.isDummy() {
		return true
	}
	for part := d.Object; part != nil; part = part.Parent() {
		if slices.ContainsFunc(c.devices, func(own *device) bool { return own.Object == part }) {
			return true
		}
	}
	return len(d.components) > 0 && !slices.ContainsFunc(d.components, func(component *device) bool { return !c.has(component) })
}

// is reports whether two handles name one context.
func (c *context) is(other *context) bool {
	return c == other || c.identity() == other.identity() || c.isDummy() || other.isDummy()
}

// admit reports a finding if fn, called for the context c, is given an object that belongs to
// another context, home.
func (m *Machine) admit(fn ur.Function, c *context, o *handles.Object, home *context) error {
	if c.is(home) {
		return nil
	}
	m.reportCall(finding.WrongContext, fn, history(o), "%v belongs to %v, but is used in %v", o, home, c)
	return ur.ErrInvalidContext
}

// contextDevice looks up a context and one of its devices.
func (m *Machine) contextDevice(fn ur.Function, contextHandle ur.Context, deviceHandle ur.Device) (*context, *device, error) {
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return nil, nil, err
	}
	d, err := m.device(fn, deviceHandle)
	if err == nil && !c.has(d) {
		err = ur.ErrInvalidDevice.Because("%v is not a device of %v", d, c)
	}
	return c, d, err
}

// devices looks up a list of devices, and appends them to found.
func (m *Machine) devices(fn ur.Function, found []*device, list []ur.Device) ([]*device, error) {
	for _, h := range list {
		d, err := m.device(fn, h)
		if err != nil {
			return nil, err
		}
		found = append(found, d)
	}
	return found, nil
}

// ContextCreate implements [ur.API].
func (m *Machine) ContextCreate(list []ur.Device, _ *ur.ContextProperties) (ur.Context, error) {
	devices, err := m.devices(ur.FunctionContextCreate, make([]*device, 0, 4), list)
	switch {
	case err != nil:
		return 0, err
	case len(devices) == 0:
		return 0, ur.ErrInvalidSize.Because("the list of devices is empty")
	case slices.ContainsFunc(devices[1:], func(d *device) bool { return !d.sharesPlatform(devices[0]) }):
		return 0, ur.ErrInvalidDevice.Because("%v are not all of one platform", list)
	}
	c := &context{era: m.era.Load()}
	for _, d := range devices {
		c.include(d)
	}
	return add[ur.Context](m, c, nil), nil
}

// ContextRetain implements [ur.API].
func (m *Machine) ContextRetain(h ur.Context) error { return retain(m, ur.FunctionContextRetain, h) }

// ContextRelease implements [ur.API].
func (m *Machine) ContextRelease(h ur.Context) error { return release(m, ur.FunctionContextRelease, h) }

// ContextGetInfo implements [ur.API].
func (m *Machine) ContextGetInfo(h ur.Context, name ur.ContextInfo, dst []byte) (int, error) {
	// Tests make this call most often, so it has a fast path around the generic lookup.
	var c *context
	if o := m.table.Peek(handles.Handle(h), handles.Context); o != nil {
		c, _ = o.Value().(*context)
	}
	if c == nil || c.wraps != nil || m.orphans.Load() != nil {
		var err error
		c, err = m.context(ur.FunctionContextGetInfo, h)
		if err != nil {
			return 0, err
		}
	}
	switch name {
	case ur.ContextInfoNumDevices:
		return info.ContextNumDevices.Put(dst, uint32(len(c.devices)))
	case ur.ContextInfoDevices:
		return putDevices(dst, c.devices)
	case ur.ContextInfoReferenceCount:
		return info.ContextReferenceCount.Put(dst, c.refCount())
	case ur.ContextInfoUSMMemcpy2DSupport:
		return info.ContextUSMMemcpy2DSupport.Put(dst, true)
	case ur.ContextInfoUSMFill2DSupport:
		return info.ContextUSMFill2DSupport.Put(dst, true)
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// putDevices answers a query with a list of devices, without allocating.
func putDevices(dst []byte, devices []*device) (int, error) {
	list := make([]handles.Handle, 0, 8)
	for _, d := range devices {
		list = append(list, d.Lend())
	}
	return ur.PutAnswer(dst, ur.Bytes(list))
}

// ContextGetNativeHandle implements [ur.API].
func (m *Machine) ContextGetNativeHandle(h ur.Context) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.context(ur.FunctionContextGetNativeHandle, h))
}

// ContextCreateWithNativeHandle implements [ur.API].
func (m *Machine) ContextCreateWithNativeHandle(h ur.NativeHandle, adapter ur.Adapter, list []ur.Device, properties *ur.ContextNativeProperties) (ur.Context, error) {
	const fn = ur.FunctionContextCreateWithNativeHandle
	if _, err := handles.Lookup(m.table, adapter); err != nil {
		return 0, m.refuse(fn, err)
	}
	devices, err := m.devices(fn, nil, list)
	if err != nil {
		return 0, err
	}
	origin, wraps, err := wrap(m, fn, h, handles.Context, properties != nil && properties.IsNativeHandleOwned, dummyContext)
	if err != nil {
		return 0, err
	}
	if len(devices) == 0 {
		devices = origin.devices
	}
	if slices.ContainsFunc(devices, func(d *device) bool { return !origin.has(d) }) {
		return 0, ur.ErrInvalidDevice.Because("%v are not all devices of %v", list, origin)
	}
	c := &context{object: object{wraps: wraps}, era: origin.era}
	for _, d := range devices {
		c.include(d)
	}
	return add[ur.Context](m, c, nil), nil
}

// ContextSetExtendedDeleter implements [ur.API].
func (m *Machine) ContextSetExtendedDeleter(h ur.Context, call ur.ContextExtendedDeleter) error {
	c, err := m.context(ur.FunctionContextSetExtendedDeleter, h)
	if err != nil {
		return err
	}
	c.deleters.add(call)
	return nil
}
