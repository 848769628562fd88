package abi

import "github.com/urmock/urmock/ur"

// The functions that build programs have gained flags, so Go has twins of each: one with and one
// without. A call with no flags is the same call in either.

// serveCall makes a call that C has made. It is traced and hooked by its name in C if it can be.
func serveCall(api ur.API, p ur.Params) error {
	if isMade, err := withoutFlags(api, p); isMade {
		return err
	}
	return p.Call(api)
}

// callTwin makes a call for which the driver has no function of its own.
func callTwin(driver Driver, p ur.Params) error {
	twins := ur.Handler(func(twin ur.Params) error {
		if forms, err := driver.Forms(twin.Function()); err == nil && len(forms) == 0 {
			return errNotInForm
		}
		return Call(driver, twin)
	})
	if isMade, err := withoutFlags(twins, p); isMade {
		return err
	}
	return withFlags(twins, p)
}

func withoutFlags(api ur.API, p ur.Params) (isMade bool, err error) {
	switch p := p.(type) {
	case *ur.ProgramBuildWithFlagsExpParams:
		if p.Flags == 0 {
			return true, api.ProgramBuildExp(p.Program, p.Devices, p.Options)
		}
	case *ur.ProgramCompileWithFlagsExpParams:
		if p.Flags == 0 {
			return true, api.ProgramCompileExp(p.Program, p.Devices, p.Options)
		}
	case *ur.ProgramLinkWithFlagsExpParams:
		if p.Flags == 0 {
			p.Program, err = api.ProgramLinkExp(p.Context, p.Devices, p.Programs, p.Options)
			return true, err
		}
	}
	return false, nil
}

func withFlags(api ur.API, p ur.Params) (err error) {
	switch p := p.(type) {
	case *ur.ProgramBuildExpParams:
		return api.ProgramBuildWithFlagsExp(p.Program, p.Devices, 0, p.Options)
	case *ur.ProgramCompileExpParams:
		return api.ProgramCompileWithFlagsExp(p.Program, p.Devices, 0, p.Options)
	case *ur.ProgramLinkExpParams:
		p.Program, err = api.ProgramLinkWithFlagsExp(p.Context, p.Devices, 0, p.Programs, p.Options)
		return err
	}
	return errNotInForm
}
