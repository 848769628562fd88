package opencl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/abi"
	"github.com/urmock/urmock/internal/clc"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// options is the text of a build's options, which C may leave null.
type options string

func (o *options) read(_ *call, word uintptr) error {
	*o = options(abi.String(word))
	return nil
}

// words splits the options at white space that is not in double quotes.
func (o options) words() []string {
	quoted := false
	return strings.FieldsFunc(string(o), func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && unicode.IsSpace(r)
	})
}

// forClang returns the options as clang takes them, or false if one is not OpenCL's.
func (o options) forClang() (arguments []string, ok bool) {
	for words := o.words(); len(words) > 0; words = words[1:] {
		word := words[0]
		if (word == "-D" || word == "-I") && len(words) > 1 {
			word, words = word+words[1], words[1:]
		}
		switch has := func(prefix string) bool { return len(word) > len(prefix) && strings.HasPrefix(word, prefix) }; {
		case has("-I"), has(`-D"`):
			arguments = append(arguments, strings.ReplaceAll(word, `"`, ""))
		case has("-D"), slices.Contains([]string{
			"-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0", "-cl-std=CLC++", "-cl-std=CLC++1.0", "-cl-std=CLC++2021",
			"-w", "-Werror", "-cl-single-precision-constant", "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-uniform-work-group-size",
		}, word):
			arguments = append(arguments, word)
		case has("-cl-nv-"), has("-cl-intel-"), slices.Contains([]string{
			"-g", "-cl-kernel-arg-info", "-cl-opt-disable", "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-no-signed-zeroes", "-cl-denorms-are-zero",
			"-cl-unsafe-math-optimizations", "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-strict-aliasing", "-cl-no-subgroup-ifp",
		}, word):
			// These ask for what is done anyway, or allow what is never done.
		default:
			return nil, false
		}
	}
	return arguments, true
}

// header is a file that a program may include.
type header struct{ name, text string }

// compile turns a program's source into SPIR-V.
func (d *Driver) compile(p *program, device ur.Device, given string) (module []byte, log string, err error) {
	found, err := d.compiler()
	if err != nil {
		return nil, "", err
	}
	arguments, ok := options(given).forClang()
	if !ok {
		return nil, "", fmt.Errorf("%q are not build options of OpenCL", given)
	}
	arguments = append(arguments, "-Xclang", "-cl-ext=-"+strings.Join(d.lacking(device), ",-"))
	compiler := *found
	if headers := p.headers.Load(); headers != nil {
		folder, err := os.MkdirTemp("", "urmock")
		if err != nil {
			return nil, "", err
		}
		defer os.RemoveAll(folder) //nolint:errcheck // It is temporary.
		if err := writeHeaders(folder, *headers); err != nil {
			return nil, "", err
		}
		// The folder's name would make each entry in the cache a new one.
		compiler.CacheDir, arguments = "", append([]string{"-I", folder, "-ffile-prefix-map=" + folder + "/="}, arguments...)
	}
	return compiler.CompileWithWarnings(context.Background(), clc.Source{Path: "source.cl", Text: []byte(p.source), Options: arguments})
}

// lacking returns the extensions and features that clang assumes and a device lacks. Source
// that tests for their macros must take its other branch.
func (d *Driver) lacking(h ur.Device) []string {
	names := []string{
		"cl_khr_depth_images", "cl_khr_gl_msaa_sharing", "cl_khr_mipmap_image", "cl_khr_mipmap_image_writes", "cl_khr_srgb_image_writes",
		"cl_amd_media_ops", "cl_amd_media_ops2", "cl_intel_device_side_avc_motion_estimation", "__opencl_c_pipes", "__opencl_c_device_enqueue",
	}
	if !slices.Contains(strings.Fields(peek(d, h, info.DeviceExtensions)), "cl_intel_subgroups") {
		names = append(names, "cl_intel_subgroups", "cl_intel_subgroups_short")
	}
	if peek(d, h, info.DeviceDoubleFPConfig) == 0 {
		names = append(names, "cl_khr_fp64", "__opencl_c_fp64")
	}
	if peek(d, h, info.DeviceHalfFPConfig) == 0 {
		names = append(names, "cl_khr_fp16")
	}
	return names
}

func writeHeaders(folder string, headers []header) error {
	// Of two with one name, the first counts.
	for _, h := range slices.Backward(headers) {
		if !filepath.IsLocal(h.name) {
			return fmt.Errorf("the header's name %q leads out of its folder", h.name)
		}
		path := filepath.Join(folder, h.name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(h.text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// coversAll reports whether a list of devices, which may be empty, stands for all of some.
func coversAll(given, all []ur.Device) bool {
	return len(given) == 0 || len(given) == len(all) && !slices.ContainsFunc(all, func(h ur.Device) bool { return !slices.Contains(given, h) })
}

// checkBuild returns the error, if any, that stops a build or compilation from starting.
func (d *Driver) checkBuild(h ur.Program, o options, badOptions cl.Status) error {
	p := d.programOf(h)
	if _, ok := o.forClang(); !ok {
		return badOptions
	}
	return when[error](p.kernels.Load() > 0, cl.InvalidOperation)
}

// tell calls the callback of a build that has ended, well or not.
func (d *Driver) tell(notify callback, h ur.Program) {
	if notify.fn != 0 && h != 0 {
		d.config.Call(notify.fn, d.cells.Address(handles.Handle(h)), notify.data, 0, 0)
	}
}

func (d *Driver) buildProgram(h ur.Program, devices list[ur.Device], o options, notify callback) error {
	if err := d.checkBuild(h, o, cl.InvalidBuildOptions); err != nil {
		return err
	}
	defer d.tell(notify, h)
	if coversAll(devices, peek(d, h, info.ProgramDevices)) {
		return d.mock.ProgramBuild(peek(d, h, info.ProgramContext), h, string(o))
	}
	return d.mock.ProgramBuildExp(h, devices, string(o))
}

func (d *Driver) compileProgram(h ur.Program, devices list[ur.Device], o options, included list[ur.Program], names uintptr, notify callback) (err error) {
	if (len(included) == 0) != (names == 0) {
		return cl.InvalidValue
	}
	if err := d.checkBuild(h, o, cl.InvalidCompilerOptions); err != nil {
		return err
	}
	if len(peek(d, h, info.ProgramIL)) == 0 {
		return cl.InvalidOperation
	}
	var headers []header
	for i, name := range abi.Slice[uintptr](names, len(included)) {
		headers = append(headers, header{abi.String(name), d.programOf(included[i]).source})
	}
	defer d.tell(notify, h)
	p := d.programOf(h)
	p.headers.Store(when(headers != nil, &headers))
	defer p.headers.Store(nil)
	if coversAll(devices, peek(d, h, info.ProgramDevices)) {
		err = d.mock.ProgramCompile(peek(d, h, info.ProgramContext), h, string(o))
	} else {
		err = d.mock.ProgramCompileExp(h, devices, string(o))
	}
	if errors.Is(err, ur.ErrProgramBuildFailure) {
		return cl.CompileProgramFailure
	}
	return err
}

func (d *Driver) linkProgram(c ur.Context, devices list[ur.Device], o options, inputs list[ur.Program], notify callback) (h ur.Program, err error) {
	if len(inputs) == 0 {
		return 0, cl.InvalidValue
	}
	if slices.ContainsFunc(inputs, func(p ur.Program) bool { return !d.shareContext(handles.Handle(p), handles.Handle(c)) }) {
		return 0, cl.InvalidContext
	}
	for _, word := range o.words() {
		if _, ok := options(word).forClang(); !ok && word != "-create-library" && word != "-enable-link-options" {
			return 0, cl.InvalidLinkerOptions
		}
	}
	if coversAll(devices, peek(d, c, info.ContextDevices)) {
		h, err = d.mock.ProgramLink(c, inputs, string(o))
	} else {
		h, err = d.mock.ProgramLinkExp(c, devices, inputs, string(o))
	}
	d.tell(notify, h)
	return h, err
}
