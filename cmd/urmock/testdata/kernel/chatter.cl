// To rebuild chatter.spv, in this folder: go run ../../../../internal/compute/clc/spv chatter.cl
kernel void chatter() { printf("work-item %d has run\n", (int)get_global_id(0)); }
