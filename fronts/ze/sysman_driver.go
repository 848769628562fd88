package ze

// Sysman can start without the core, and then lists drivers and devices by itself. They have
// the core's handles.

func (b *backend) SysmanInit(flags uint32) error {
	const allFlags = 0x1
	if flags > allFlags {
		return ErrInvalidEnumeration
	}
	return b.Init(0)
}

func (b *backend) SysmanDriverGet() ([]Driver, error) { return b.DriverGet() }

func (b *backend) SysmanDeviceGet(driver Driver) ([]Device, error) { return b.DeviceGet(driver) }

func (b *backend) SysmanDriverGetExtensionProperties(driver Driver) ([]Extension, error) {
	return firstVersions("ZES_experimental_sysman_device_mapping"), valid(b, driver)
}

func (b *backend) SysmanDeviceGetSubDevicePropertiesExp(d Device) (all []SysmanSubdeviceExpProperties, err error) {
	tiles, err := b.DeviceGetSubDevices(d)
	if err != nil {
		return nil, err
	}
	for _, tile := range tiles {
		p, err := b.DeviceGetProperties(tile)
		if err != nil {
			return nil, err
		}
		all = append(all, SysmanSubdeviceExpProperties{p.SubdeviceID, p.UUID})
	}
	return all, nil
}

// SysmanDriverGetDeviceByUuidExp gives the root device for the UUID of a tile, too.
//
//nolint:revive // It is C's name.
func (b *backend) SysmanDriverGetDeviceByUuidExp(driver Driver, uuid [16]byte) (device Device, onSubdevice bool, subdeviceID uint32, err error) {
	devices, err := b.DeviceGet(driver)
	if err != nil {
		return 0, false, 0, err
	}
	for _, d := range devices {
		p, err := b.DeviceGetProperties(d)
		if err != nil || p.UUID == uuid {
			return d, false, 0, err
		}
		tiles, err := b.SysmanDeviceGetSubDevicePropertiesExp(d)
		if err != nil {
			return 0, false, 0, err
		}
		for _, tile := range tiles {
			if tile.UUID == uuid {
				return d, true, tile.SubdeviceID, nil
			}
		}
	}
	return 0, false, 0, ErrInvalidArgument
}
