"""The code under test: it squares numbers on an OpenCL device, in smaller batches if memory is short."""

import numpy as np
import numpy.typing as npt
import pyopencl as cl

Vector = npt.NDArray[np.float32]

SOURCE = "kernel void square(global float *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }"


def allocate(context: cl.Context, items: int) -> tuple[cl.Buffer, int]:
    """Returns a buffer with room for that many floats or, failing that, for fewer."""
    while True:
        try:
            return cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * items), items
        except cl.MemoryError:
            if items == 1:
                raise
            items //= 2


def square(queue: cl.CommandQueue, numbers: Vector, extra_items: int = 0) -> Vector:
    """Returns the squares. extra_items plants a bug: it launches more work-items than there are numbers."""
    kernel = cl.Program(queue.context, SOURCE).build().square
    buffer, room = allocate(queue.context, len(numbers))
    squares = numbers.copy()
    for start in range(0, len(squares), room):
        batch = squares[start : start + room]
        cl.enqueue_copy(queue, buffer, batch)
        kernel(queue, (len(batch) + extra_items,), None, buffer)
        cl.enqueue_copy(queue, batch, buffer)
    return squares
