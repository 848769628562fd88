// bare.spv has no names or types. To rebuild it:
//   clang -c -target spir64 -emit-llvm -O2 bare.cl && llvm-spirv bare.bc
kernel void negate(global int *data) { data[get_global_id(0)] *= -1; }
