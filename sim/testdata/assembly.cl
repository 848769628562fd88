// To rebuild assembly.spv, in this folder:
//
//	clang -c -target spir64 -emit-llvm -O2 assembly.cl
//	llvm-spirv --spirv-ext=+SPV_INTEL_inline_assembly assembly.bc
kernel void vendor(void) { __asm__ volatile("nop"); }
