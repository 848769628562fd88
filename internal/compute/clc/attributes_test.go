package clc

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const attributed = `# 1 "k.cl"
typedef struct __attribute__((packed)) { char c; } S;
constant char text[] = "kernel __attribute__((no)) void quoted() {";
__attribute__((always_inline)) int helper(void) { return '{'; }
#pragma kernel (
__attribute__((vec_type_hint(uint4))) kernel void first(global int *p __attribute__((unused)));
__kernel __attribute__(( reqd_work_group_size(8,
  1, 1), vec_type_hint(uint4) )) void first(global int *p) { int a __attribute__((aligned(8))); }
kernel void plain(void) {}
kernel void last(void) __attribute__((work_group_size_hint((2),1,1))) {}
`

func TestKernelAttributes(t *testing.T) {
	assert.Equal(t, map[string]string{
		"first": "vec_type_hint(uint4) reqd_work_group_size(8,1,1)",
		"last":  "work_group_size_hint((2),1,1)",
	}, kernelAttributes([]byte(attributed)))
}

func FuzzKernelAttributes(f *testing.F) {
	f.Add(attributed)
	f.Add("kernel __attribute__((a(")
	f.Fuzz(func(t *testing.T, source string) {
		for _, attributes := range kernelAttributes([]byte(source)) {
			assert.NotContains(t, attributes, "\n")
		}
	})
}
