package sim

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// installComponents makes a root device of each of a composite device's tiles. Like
// sub-devices, they draw on its memory and may use what was built for it.
func (m *Machine) installComponents(whole *device) []*device {
	for i := range whole.described.Traits().Tiles {
		d := &device{hardware: whole.hardware, platform: whole.platform, silicon: whole.silicon, described: whole.described.Tile(i), composite: whole}
		m.addAt(handles.Site{}, handles.Device, d, whole.Object)
		d.Pin()
		whole.components = append(whole.components, d)
	}
	return whole.components
}

func (d *device) answerComponents(dst []byte) (int, error) {
	if len(d.components) == 0 {
		// The query is optional, and runtimes take an answer to mean that the device is composite.
		return 0, ur.ErrUnsupportedEnumeration
	}
	list := make([]ur.Device, len(d.components))
	for i, component := range d.components {
		list[i] = ur.Device(component.Handle())
	}
	return info.DeviceComponentDevices.Put(dst, list)
}

func (d *device) answerComposite(dst []byte) (int, error) {
	var whole ur.Device
	if d.composite != nil {
		whole = ur.Device(d.composite.Handle())
	}
	return info.DeviceCompositeDevice.Put(dst, whole)
}
