"""Everyday pyopencl: a kernel, arrays, a reduction and an image."""

import numpy as np
import pyopencl as cl
import pyopencl.array as arrays

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
values = np.arange(1000, dtype=np.float32)

source = cl.Buffer(context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
target = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, values.nbytes)
program = cl.Program(context, """
    __kernel void scale(__global const float *in, __global float *out, float by) {
        out[get_global_id(0)] = in[get_global_id(0)] * by;
    }""").build()
program.scale(queue, values.shape, None, source, target, np.float32(3))
scaled = np.empty_like(values)
cl.enqueue_copy(queue, scaled, target)
print("scaled", scaled[-3:])

on_device = arrays.to_device(queue, values)
print("sum", arrays.sum(2 * on_device + 1).get())

image = cl.image_from_array(context, values[:12].reshape(3, 4))
row = np.empty(4, dtype=np.float32)
cl.enqueue_copy(queue, row, image, origin=(0, 1), region=(4, 1))
print("row", row)
