package runtimes

import (
	"cmp"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// LikeUpstreamMock returns a dummy back end with the few answers that upstream's mock adapter
// gives, which tests written for it may check.
func LikeUpstreamMock(backend ur.API) ur.API {
	return ur.Handler(func(call ur.Params) error {
		if err := call.Call(backend); err != nil {
			return err
		}
		switch p := call.(type) {
		case *ur.PlatformGetApiVersionParams:
			p.Version = ur.APIVersionCurrent
		case *ur.PlatformGetInfoParams:
			return info.PlatformName.Reply(p, "Mock Platform")
		case *ur.DeviceGetInfoParams:
			platforms, err := backend.PlatformGet(0)
			if err != nil {
				return err
			}
			return cmp.Or(info.DeviceName.Reply(p, "Mock Device"), info.DeviceType.Reply(p, ur.DeviceTypeGPU), info.DevicePlatform.Reply(p, platforms[0]))
		}
		return nil
	})
}
