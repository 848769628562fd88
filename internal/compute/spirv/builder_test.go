package spirv_test

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// builder writes a module that is too long to number by hand. Its kernel "k" takes
// a pointer to 64 bytes, whose id is data.
type builder struct {
	ids                      uint32
	declarations, code, body words
	groupSize                uint64
	debug                    ir.Debug
}

const data = 20

func (b *builder) id() uint32 {
	b.ids++
	return data + b.ids
}

func (b *builder) typ(code spirv.Op, operands ...uint32) uint32 {
	id := b.id()
	b.declarations = append(b.declarations, op(code, append(words{id}, operands...)...)...)
	return id
}

func (b *builder) global(code spirv.Op, t uint32, operands ...uint32) uint32 {
	id := b.id()
	b.declarations = append(b.declarations, op(code, append(words{t, id}, operands...)...)...)
	return id
}

func (b *builder) array(element uint32, n int) uint32 {
	return b.typ(spirv.OpTypeArray, element, b.global(spirv.OpConstant, b.typ(spirv.OpTypeInt, 64, 0), uint32(n), uint32(n>>32)))
}

func (b *builder) pointerTo(class spirv.StorageClass, t uint32) uint32 {
	return b.typ(spirv.OpTypePointer, uint32(class), t)
}

// variable declares a variable, which is private to the body or else at module scope.
func (b *builder) variable(class spirv.StorageClass, t uint32, initial ...uint32) uint32 {
	declare := b.global
	if class == spirv.StorageClassFunction {
		declare = b.emit
	}
	return declare(spirv.OpVariable, b.pointerTo(class, t), append(words{uint32(class)}, initial...)...)
}

func (b *builder) do(code spirv.Op, operands ...uint32) {
	b.body = append(b.body, op(code, operands...)...)
}

func (b *builder) emit(code spirv.Op, t uint32, operands ...uint32) uint32 {
	id := b.id()
	b.do(code, append(words{t, id}, operands...)...)
	return id
}

// wrap moves the body so far into a function, which the new body calls some times.
func (b *builder) wrap(calls int) {
	f := b.id()
	b.code = append(b.code, function(f, op(spirv.OpLabel, b.id()), b.body, op(spirv.OpReturn))...)
	b.body = nil
	for range calls {
		b.emit(spirv.OpFunctionCall, void, f)
	}
}

// double makes a few instructions run the body 2^n times.
func (b *builder) double(n int) {
	for range n {
		b.wrap(2)
	}
}

func (b *builder) assemble() []byte {
	takesPointer := b.typ(spirv.OpTypeFunction, void, pointer)
	return assemble(
		op(spirv.OpEntryPoint, uint32(spirv.ExecutionModelKernel), entry, 'k'), b.declarations, b.code,
		op(spirv.OpFunction, void, entry, 0, takesPointer), op(spirv.OpFunctionParameter, pointer, data),
		op(spirv.OpLabel, start), b.body, op(spirv.OpReturn), op(spirv.OpFunctionEnd),
	)
}

// run runs one work-group. It returns the words at data, and whatever went wrong on the way.
func (b *builder) run() (result [8]uint64, err error) {
	module, err := spirv.Parse(b.assemble())
	if err != nil {
		return result, err
	}
	var space memory.Space
	program, err := exec.Build(&space, client.KernelRules, nil, module)
	if err != nil {
		return result, err
	}
	program.Debug = b.debug
	block, err := space.Device(64, memory.Label("data"))
	if err != nil {
		return result, err
	}
	err = block.View().Fill([]byte{0})
	size := [3]uint64{cmp.Or(b.groupSize, 1), 1, 1}
	var out launch.Outcome
	program.Kernels()[0].Run(&launch.Launch{
		Dims: 1, GlobalSize: size, LocalSize: size, SubGroupSize: 8, Space: &space,
		Args: []launch.Arg{{Kind: launch.Pointer, View: block.View()}},
	}, &out)
	for _, f := range out.Findings {
		err = errors.Join(err, f)
	}
	bytes := make([]byte, 64)
	err = errors.Join(err, block.View().Read(bytes))
	for i, word := range slices.Collect(slices.Chunk(bytes, 8)) {
		result[i] = binary.LittleEndian.Uint64(word)
	}
	return result, err
}
