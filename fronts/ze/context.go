package ze

import (
	"cmp"
	"errors"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func (b *backend) ContextCreate(driver Driver, desc *ContextDesc) (Context, error) {
	return b.ContextCreateEx(driver, desc, nil)
}

func (b *backend) ContextCreateEx(driver Driver, desc *ContextDesc, devices []Device) (_ Context, err error) {
	if desc.Flags > 1 {
		return 0, ErrInvalidEnumeration
	}
	err = valid(b, driver)
	if err == nil && len(devices) == 0 {
		devices, err = b.DeviceGet(driver)
	}
	if err == nil {
		err = b.connectPeers(devices)
	}
	if err != nil {
		return 0, err
	}
	return b.ur.ContextCreate(devices, nil)
}

// connectPeers lets each device reach the memory of its peers among the others. UR has a program
// ask for that, and Level Zero does not.
func (b *backend) connectPeers(devices []Device) error {
	for _, d := range devices {
		for _, peer := range devices {
			if d == peer {
				continue
			}
			linked, err := b.DeviceCanAccessPeer(d, peer)
			if linked {
				err = b.ur.UsmP2PEnablePeerAccessExp(d, peer)
			}
			// An earlier context may have enabled it, and the tiles of one device need nothing.
			if err != nil && !errors.Is(err, ur.ErrAdapterSpecific) && !errors.Is(err, ur.ErrUnsupportedFeature) {
				return err
			}
		}
	}
	return nil
}

func (b *backend) ContextDestroy(context Context) error {
	for _, driversOwn := range b.defaultContexts.Range {
		if driversOwn == context {
			return ErrInvalidArgument
		}
	}
	return b.ur.ContextRelease(context)
}

func (b *backend) ContextGetStatus(context Context) error {
	devices, err := info.Get(b.ur, context, info.ContextDevices)
	for _, d := range devices {
		err = cmp.Or(err, b.DeviceGetStatus(d))
	}
	return err
}

// DriverGetDefaultContext makes the context when it is first asked for. It is never destroyed.
func (b *backend) DriverGetDefaultContext(driver Driver) (Context, error) {
	if known, ok := b.defaultContexts.Load(driver); ok {
		return known.(Context), nil
	}
	made, err := b.ContextCreate(driver, &ContextDesc{})
	if err != nil {
		return 0, err
	}
	if known, lostRace := b.defaultContexts.LoadOrStore(driver, made); lostRace {
		return known.(Context), b.ur.ContextRelease(made)
	}
	if o, err := handles.Lookup(b.ur.Handles, made); err == nil {
		o.Pin()
	}
	return made, nil
}
