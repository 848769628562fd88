package opencl

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// A profile may describe a device that can do more than the simulator. The driver does not
// pass such claims on. A program that relies on one anyway would work on the real device,
// so the error that it gets here comes with a finding that says whose fault it is.

// The optional parts of core OpenCL that are not modelled. Those that OpenCL C has a
// feature macro for go by that.
const (
	pipes         = "__opencl_c_pipes"
	deviceEnqueue = "__opencl_c_device_enqueue"
	nativeKernels = "CL_EXEC_NATIVE_KERNEL"
	fineGrainSVM  = "CL_DEVICE_SVM_FINE_GRAIN_BUFFER"
)

// unmodelled returns the extensions and optional parts that a device's profile claims and the driver lacks.
func (d *Driver) unmodelled(h ur.Device) []string {
	claims := slices.DeleteFunc(strings.Fields(ask(d, h, info.DeviceExtensions)), isModelled)
	add := func(claim string, made bool) {
		if made {
			claims = append(claims, claim)
		}
	}
	add(deviceEnqueue, ask(d, h, info.DeviceQueueOnDeviceProperties) != 0)
	add(nativeKernels, ask(d, h, info.DeviceExecutionCapabilities)&ur.DeviceExecCapabilityFlagNativeKernel != 0)
	traits, err := d.mock.DeviceGetTraitsExt(h)
	add(pipes, err == nil && traits.Pipes)
	add(fineGrainSVM, err == nil && traits.FineGrainSVM)
	return claims
}

// reportUnsupported reports that a call needed something that is not modelled.
func (d *Driver) reportUnsupported(text string, about ...any) {
	message := misuse.Phrase{Text: text}.About(about...)
	d.mock.Report(message.Finding(finding.Unsupported, misuse.At(nil, "it was needed", handles.Stack())))
}

// reportIfClaimed is for a use that is about to be refused. It reports it if one of the
// devices makes one of the claims that would allow it.
func (d *Driver) reportIfClaimed(devices []ur.Device, use misuse.Phrase, claims ...string) {
	for _, h := range devices {
		for _, claim := range d.unmodelled(h) {
			if slices.Contains(claims, claim) {
				d.reportUnsupported(fmt.Sprintf("%s needs %s, which the profile claims and urmock does not model", use, claim), use)
				return
			}
		}
	}
}

//go:embed extensions.txt
var extensionAPI string

// claimsBehind returns the claims that bring a function, or a property's key as in "0x1096".
func claimsBehind(word string) (claims []string) {
	switch word {
	case "clEnqueueNativeKernel":
		return []string{nativeKernels}
	case "clSetDefaultDeviceCommandQueue":
		return []string{deviceEnqueue}
	case "clCreatePipe":
		return []string{pipes}
	}
	for line := range strings.Lines(extensionAPI) {
		if strings.Contains(line, word) && line[0] != '#' && slices.Contains(strings.Fields(line)[1:], word) {
			claims = append(claims, strings.Fields(line)[0])
		}
	}
	return claims
}

// reportIfOffered is [Driver.reportIfClaimed] for a function or a property's key, which is
// refused before its device is known.
func (d *Driver) reportIfOffered(use misuse.Phrase, word string) {
	claims := claimsBehind(word)
	if claims == nil {
		return
	}
	// Without a platform there are no devices to claim anything.
	platforms, _ := d.platforms()
	var devices []ur.Device
	for _, platform := range platforms {
		more, _ := d.mock.DeviceGet(platform, ur.DeviceTypeAll)
		devices = append(devices, more...)
	}
	d.reportIfClaimed(devices, use, claims...)
}

// refuse is the body of each entry point that the driver lacks.
func (c *call) refuse() error {
	c.reportIfOffered(misuse.Call(c.entry.name), c.entry.name)
	return cl.InvalidOperation
}

// reportUnmodelledImage is for the description of an image that may need an extension.
func (d *Driver) reportUnmodelledImage(c ur.Context, format *imageFormat, desc *imageDesc) {
	const depth, depthStencil = 0x10BD, 0x10BE
	var claim string
	switch {
	case format == nil || desc == nil:
		return
	case format.order == depth:
		claim = "cl_khr_depth_images"
	case format.order == depthStencil:
		claim = "cl_khr_gl_depth_images"
	case desc.mipLevels > 0:
		claim = "cl_khr_mipmap_image"
	case desc.kind == cl.MemObjectImage2D && desc.buffer != 0:
		claim = "cl_khr_image2d_from_buffer"
	default:
		return
	}
	d.reportIfClaimed(ask(d, c, info.ContextDevices), misuse.Phrasef("the image").About(misuse.Call("clCreateImage"), c), claim)
}
