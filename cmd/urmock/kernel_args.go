package main

import (
	"cmp"
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/simfile"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

func describeParams(kernel *spirv.Kernel) ([]simfile.Param, error) {
	params := make([]simfile.Param, len(kernel.Function.Params))
	for i, v := range kernel.Function.Params {
		p, t := simfile.Param{Name: kernel.ParamName(i)}, v.Type
		if p.Name == "" {
			p.Name = fmt.Sprintf("arg%d", i)
		}
		switch t.Kind {
		case spirv.KindImage, spirv.KindSampler, spirv.KindSampledImage, spirv.KindEvent, spirv.KindOpaque:
			return nil, fmt.Errorf("a launch file cannot describe the %s that parameter %s takes", t, p.Name)
		case spirv.KindPointer:
			p.Space, t = spaceOf(t.Storage), t.Elem
		}
		if kernel.ArgTypes != nil {
			p.Type = simfile.TypeOf(kernel.ArgTypes[i])
		}
		p.Size, p.Type = uint64(t.Size), cmp.Or(p.Type, elementType(t.Scalar()))
		params[i] = p
	}
	return params, nil
}

func spaceOf(storage spirv.StorageClass) simfile.Space {
	switch storage {
	case spirv.StorageClassFunction:
		return simfile.Private
	case spirv.StorageClassWorkgroup:
		return simfile.Local
	case spirv.StorageClassUniformConstant:
		return simfile.Constant
	}
	return simfile.Global
}

func elementType(t *spirv.Type) simfile.Type {
	switch {
	case t.Kind == spirv.KindInt:
		return simfile.Type{Class: simfile.Integer, Size: t.Size}
	case t.Kind == spirv.KindFloat && t.Size >= 4:
		return simfile.Type{Class: simfile.Float, Size: t.Size}
	}
	return simfile.Type{}
}

// bindArg makes what the kernel is given for an argument of the launch file.
func bindArg(space *memory.Space, arg *simfile.Arg) (launch.Arg, error) {
	switch {
	case arg.Space == simfile.Local:
		return launch.Arg{Kind: launch.Local, Size: arg.Size}, nil
	case arg.Space == simfile.Private:
		value := make([]byte, arg.Size)
		return launch.Arg{Kind: launch.Value, Bytes: value}, arg.Store(memory.Wrap(value, memory.Label(arg.Name)).View())
	case arg.Null:
		return launch.Arg{Kind: launch.Pointer}, nil
	}
	block, err := space.Device(arg.Size, memory.Label("buffer "+arg.Name))
	if err != nil {
		return launch.Arg{}, err
	}
	return launch.Arg{Kind: launch.Pointer, View: block.View()}, arg.Store(block.View())
}

// forbiddenAccesses finds writes to a buffer that is marked ro, or reads of one marked wo.
func forbiddenAccesses(arg *simfile.Arg, param launch.Param, touched launch.Footprint) []finding.Finding {
	var (
		verb   string
		offset uint64
		found  bool
	)
	switch whole := touched.Block.View(); {
	case arg.ReadOnly:
		verb = "writes to read-only"
		offset, found = touched.FirstStore(whole)
	case arg.WriteOnly:
		verb = "reads from write-only"
		offset, found = touched.FirstLoad(whole, param)
	}
	if !found {
		return nil
	}
	message := fmt.Sprintf("the kernel %s buffer %s, at offset %d", verb, arg.Name, offset)
	return []finding.Finding{{Kind: finding.InvalidAccess, Message: message}}
}
