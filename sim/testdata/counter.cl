// To rebuild counter.spv, in this folder: go run ../../internal/compute/clc/spv counter.cl
global int count = 0;

int offset(void) { return ++count; }
