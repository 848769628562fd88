package clc

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
)

func translatorArguments() []string {
	return []string{
		"--preserve-ocl-kernel-arg-type-metadata-through-string", "--spirv-allow-unknown-intrinsics=llvm.",
		"--spirv-ext=+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_subgroups,+SPV_KHR_linkonce_odr,+SPV_KHR_bit_instructions," +
			"+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max",
		// With -O2 -g, a variable may be described by arithmetic that the translator otherwise aborts on.
		"--spirv-allow-extra-diexpressions",
		"-o", "-", "-",
	}
}

// translate turns bitcode into SPIR-V. If the translator refuses, it tries once more
// without the constructs that optimisers add and older translators cannot take.
func (c *Compiler) translate(ctx context.Context, bitcode []byte) ([]byte, error) {
	module, _, refusal := c.run(ctx, c.Translator, bitcode, translatorArguments())
	if refusal == nil {
		return module, nil
	}
	text, err := c.convert(ctx, bitcode, "-S")
	if err == nil {
		bitcode, err = c.convert(ctx, widenSwitches(dropFreezes(text)), "-c")
	}
	if err != nil {
		return nil, refusal
	}
	module, _, err = c.run(ctx, c.Translator, bitcode, translatorArguments())
	return module, err
}

// convert changes LLVM IR to its text, with -S, or to bitcode, with -c.
func (c *Compiler) convert(ctx context.Context, input []byte, format string) ([]byte, error) {
	output, _, err := c.run(ctx, c.Clang, input, []string{
		"-target", "spir64", "-x", "ir", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names", "-emit-llvm", format, "-o", "-", "-",
	})
	return output, err
}

// dropFreezes replaces each freeze instruction by a copy of its operand.
func dropFreezes(text []byte) []byte {
	freeze := regexp.MustCompile(`(?m)^( +%\S+ =) freeze (.+?)((?:, !\S+ !\d+)*)\r?$`)
	return freeze.ReplaceAll(text, []byte("$1 select i1 true, $2, $2$3"))
}

// widenSwitches makes each switch select on 64 bits, whatever it has been narrowed to.
// LLVM prints the cases as signed numbers, so they stay as they are.
func widenSwitches(text []byte) []byte {
	narrow := regexp.MustCompile(`(?m)^ +switch (i(?:[2-9]|[1-5]\d|6[0-3])) (%[^,]+)(,[^\]]*\])`)
	count := 0
	return narrow.ReplaceAllFunc(text, func(instruction []byte) []byte {
		parts := narrow.FindSubmatch(instruction)
		width, selector := parts[1], parts[2]
		cases := bytes.ReplaceAll(parts[3], fmt.Appendf(nil, " %s ", width), []byte(" i64 "))
		count++
		return fmt.Appendf(nil, "  %%urmock.wide%[1]d = sext %s %s to i64\n  switch i64 %%urmock.wide%[1]d%[4]s", count, width, selector, cases)
	})
}
