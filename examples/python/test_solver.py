"""Tests of OpenCL code, with no GPU. Run them in this folder with: urmock run -- pytest"""

import numpy as np
import pyopencl as cl
import pytest
from pytest_urmock import Mock

import solver

NUMBERS = np.arange(8, dtype=np.float32)


@pytest.fixture(scope="session")
def queue() -> cl.CommandQueue:
    return cl.CommandQueue(cl.create_some_context(interactive=False))


def test_squares(queue: cl.CommandQueue) -> None:
    """A finding would fail this test, though it does not ask for the fixture."""
    assert list(solver.square(queue, NUMBERS)) == [n * n for n in range(8)]


def test_retries_when_memory_runs_out(queue: cl.CommandQueue, urmock: Mock) -> None:
    # PyOpenCL itself tries each allocation twice.
    for n in 1, 2:
        urmock.fail_nth("urMemBufferCreate", n, "OUT_OF_DEVICE_MEMORY")
    buffers = urmock.record("urMemBufferCreate")

    assert solver.square(queue, NUMBERS)[7] == 49

    assert [call.inputs["Size"] for call in buffers.calls] == [32, 32, 16]
    assert urmock.count("urEnqueueKernelLaunch") == 2


def test_an_overrun_is_found(queue: cl.CommandQueue, urmock: Mock) -> None:
    with urmock.expect("out-of-bounds", match="offset 32 of mem#"):
        solver.square(queue, NUMBERS, extra_items=1)
