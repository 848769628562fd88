// Package conformance holds only tests, behind the build tag native. They run the
// same OpenCL C on urmock's executor and on PoCL, and compare the results.
//
// They need clang, llvm-spirv, a C compiler, OpenCL's headers and loader, and PoCL.
package conformance
