package fronts

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/binding"
	"github.com/urmock/urmock/internal/gen/spec"
)

// The body of clFinish is the method finish of package opencl's Driver, and clEnqueueTask
// enqueues a command of the type Task. These tables have the exceptions to those rules.
var (
	clBodies = map[string]string{
		"clRetainCommandQueue": "retain[ur.Queue]", "clReleaseCommandQueue": "release[ur.Queue]",
		"clRetainContext": "retain[ur.Context]", "clReleaseContext": "release[ur.Context]",
		"clRetainDevice": "retain[ur.Device]", "clReleaseDevice": "release[ur.Device]",
		"clRetainEvent": "retain[ur.Event]", "clReleaseEvent": "release[ur.Event]",
		"clRetainKernel": "retain[ur.Kernel]", "clReleaseKernel": "release[ur.Kernel]",
		"clRetainMemObject": "retain[ur.Mem]", "clReleaseMemObject": "release[ur.Mem]",
		"clRetainProgram": "retain[ur.Program]", "clReleaseProgram": "release[ur.Program]",
		"clRetainSampler": "retain[ur.Sampler]", "clReleaseSampler": "release[ur.Sampler]",
		"clRetainCommandBufferKHR": "retain[ur.CommandBuffer]", "clReleaseCommandBufferKHR": "release[ur.CommandBuffer]",

		"clSetContextDestructorCallback": "onDestroy[ur.Context]",
		"clGetKernelSubGroupInfoKHR":     "getKernelSubGroupInfo",
		"clSVMAlloc":                     "svmAlloc",
		"clSVMFree":                      "svmFree",

		"clCreateBufferWithPropertiesINTEL": "createBufferWithProperties",
	}
	clCommands = map[string]string{
		"clEnqueueMarkerWithWaitList": "Marker", "clEnqueueBarrierWithWaitList": "Barrier",
		"clEnqueueWaitForEvents": "Barrier", "clEnqueueSVMMemFill": "SVMMemfill",

		"clEnqueueMemFillINTEL": "MemfillIntel", "clEnqueueMemsetINTEL": "MemfillIntel", "clEnqueueMemcpyINTEL": "MemcpyIntel",
		"clEnqueueMigrateMemINTEL": "MigratememIntel", "clEnqueueMemAdviseINTEL": "MemadviseIntel",
		"clEnqueueReadGlobalVariableINTEL": "ReadBuffer", "clEnqueueWriteGlobalVariableINTEL": "WriteBuffer",
	}
)

// clReleases matches the entry points that release an object or free memory.
var clReleases = regexp.MustCompile(`^clRelease|^clSVMFree$|FreeINTEL$`)

// OpenCL binds each slot of the dispatch table to its body in package opencl, if it has one.
type OpenCL struct {
	*binding.Binding
	Slots []*Slot
	// CoreSlots counts those of cl_khr_icd. The functions of other extensions follow them.
	CoreSlots int
}

// Slot is an entry point of OpenCL.
type Slot struct {
	*binding.Entry
	// Command is the type of the command that it enqueues, if any.
	Command string
	// StatusWord is as in package opencl.
	StatusWord int
	// Body has the statements that convert the frame, make the call and give its results.
	// There are none if the entry point is unsupported.
	Body []string
}

// NewOpenCL binds package opencl, which lies under the module's root.
func NewOpenCL(root string) (*OpenCL, error) {
	description, err := spec.Read("opencl")
	if err != nil {
		return nil, err
	}
	extensions, err := spec.OpenCLExtensions()
	if err != nil {
		return nil, err
	}
	declared, err := readSource(root, "opencl")
	if err != nil {
		return nil, err
	}
	o := &OpenCL{Binding: &binding.Binding{C: description, Name: "opencl", GoName: func(string) string { return "" }}, CoreSlots: len(description.Functions)}
	for number, f := range slices.Concat(description.Functions, extensions) {
		e, err := o.AddEntry(f, strings.TrimPrefix(f.Name, "cl"), number)
		if err != nil {
			return nil, err
		}
		e.Releases = clReleases.MatchString(f.Name)
		slot := &Slot{Entry: e, StatusWord: statusWord(f)}
		if err := (&caller{Slot: slot, source: declared}).write(); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		o.Slots = append(o.Slots, slot)
	}
	return o, nil
}

func statusWord(f spec.Function) int {
	if f.Returns == "" || f.Returns == "void" {
		return 0
	}
	return slices.IndexFunc(f.Params, func(v spec.Var) bool { return v.Name == "errcode_ret" })
}

// caller writes the statements of a slot. Each parameter of the body takes the next
// fields of the frame.
type caller struct {
	*Slot
	source source
	taken  int
	// needsCodec is set once a statement uses x.
	needsCodec bool
}

func (c *caller) write() error {
	body := cmp.Or(clBodies[c.C.Name], strings.ToLower(c.Name[:1])+c.Name[1:])
	name, typeArgument, isGeneric := strings.Cut(strings.TrimSuffix(body, "]"), "[")
	f := c.source.functions["Driver."+name]
	if isGeneric {
		f = c.source.functions[name]
	}
	switch {
	case f == nil && clBodies[c.C.Name] != "":
		return fmt.Errorf("package opencl has no %s", name)
	case f == nil:
		return nil
	}
	if command, ok := strings.CutPrefix(c.Name, "Enqueue"); ok {
		c.Command = cmp.Or(clCommands[c.C.Name], command)
	}
	params, arguments := variables(f.Type.Params), []string(nil)
	if isGeneric {
		params, arguments = params[1:], []string{"call.Driver"}
	} else {
		body = "call." + body
	}
	for _, param := range params {
		if param.Type == "H" {
			param.Type = typeArgument
		}
		arguments = append(arguments, c.convert(param.Type))
	}
	c.finish(body+"("+strings.Join(arguments, ", ")+")", variables(f.Type.Results))
	if c.StatusWord > 0 {
		c.taken++
	}
	if c.taken != len(c.Frame) {
		return fmt.Errorf("the header has %d parameters, and %s takes %d", len(c.Frame), name, c.taken)
	}
	if c.needsCodec {
		c.Body = slices.Insert(c.Body, 0, "x := &call.codec")
	}
	if len(c.Frame) > 0 {
		c.Body = slices.Insert(c.Body, 0, "c := cabi.FrameIn[c"+c.Name+"Frame](words)")
	}
	return nil
}

// convert returns the expression for a parameter, after any statements that read it.
// OpenCL answers with the first error, so reading stops there.
func (c *caller) convert(goType string) string {
	variable := fmt.Sprintf("a%d", c.taken)
	checked := func(statement string) string {
		c.Body = append(c.Body, "var "+variable+" "+goType, statement, "if x.Err != nil {\nreturn x.Err\n}")
		c.needsCodec = true
		return variable
	}
	switch read := c.source.functions[baseName(goType)+".read"]; {
	case goType[0] == '*':
		return "cabi.At[" + goType[1:] + "](word(" + c.take(1) + "))"
	case read != nil:
		statement := variable + ".read(call, " + c.take(read.Type.Params.NumFields()-1) + ")"
		if read.Type.Results != nil {
			return checked("x.Err = " + statement)
		}
		c.Body = append(c.Body, "var "+variable+" "+goType, statement)
		return variable
	case strings.HasPrefix(goType, "ur."):
		return checked(binding.Call("requiredHandle", "&"+c.take(1), "&"+variable))
	case goType == "string":
		return checked(binding.Call("cabi.RequiredText", "&"+c.take(1), "&"+variable))
	case goType == "bool":
		return "call.flag(" + c.take(1) + ")"
	}
	return goType + "(" + c.take(1) + ")"
}

// finish adds the call, by the way in which C gets the body's results.
func (c *caller) finish(call string, results []Variable) {
	switch {
	case results[0].Type == "error":
		c.Body = append(c.Body, "return "+call)
	case results[0].Type == "answer":
		c.Body = append(c.Body, "return newReply("+c.take(3)+").answer("+call+")")
	case len(results) == 1:
		c.Body = append(c.Body, "call.result = "+call, "return nil")
	case results[0].Type == "uintptr":
		c.Body = append(c.Body, "made, err := "+call, "call.result = made", "return err")
	default:
		c.Body = append(c.Body, "made, err := "+call, "return call.give(handles.Handle(made), err)")
	}
}

// take returns the next fields of the frame, as arguments. Its caller counts any too many.
func (c *caller) take(count int) string {
	var fields []string
	for ; count > 0; count, c.taken = count-1, c.taken+1 {
		if c.taken < len(c.Frame) {
			fields = append(fields, "c."+c.Frame[c.taken].Name)
		}
	}
	return strings.Join(fields, ", ")
}
