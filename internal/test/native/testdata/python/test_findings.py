"""Each test's name starts with what must become of it. The tests pass in any order, and on any worker."""

from __future__ import annotations

import ctypes
import functools
import gc
import unittest
from collections.abc import Iterator

import numpy as np
import pyopencl as cl
import pytest
from pytest_urmock import Mock, UrmockError

import opencl

CLEAR = "kernel void clear(global int *x) { x[get_global_id(0)] = 0; }"


@pytest.fixture(scope="module")
def queue() -> cl.CommandQueue:
    return cl.CommandQueue(cl.create_some_context(interactive=False))


def make_buffer(queue: cl.CommandQueue) -> cl.Buffer:
    return cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 16)


def clear(queue: cl.CommandQueue, items: int) -> cl.Event:
    return cl.Program(queue.context, CLEAR).build().clear(queue, (items,), None, make_buffer(queue))  # launches


def release_twice() -> None:
    memory = opencl.buffer(opencl.context())
    opencl.release(memory)
    opencl.release(memory)  # again


def test_failed_double_free() -> None:
    release_twice()


def test_failed_overrun_that_nothing_waits_for(queue: cl.CommandQueue) -> None:
    clear(queue, 5)


def test_failed_assertion_keeps_its_finding() -> None:
    release_twice()
    raise AssertionError("its own reason")


def test_failed_though_skipped() -> None:
    release_twice()
    pytest.skip()


@pytest.mark.xfail
def test_failed_though_expected_to() -> None:
    release_twice()
    raise AssertionError


class Cycle:
    def __init__(self) -> None:
        self.itself = self

    def __del__(self) -> None:
        release_twice()


def test_failed_in_the_finalizer_of_its_garbage() -> None:
    opencl.context()
    Cycle()


def test_failed_in_the_finalizer_of_its_old_garbage() -> None:
    opencl.context()
    cycle = Cycle()
    gc.collect()
    del cycle


class TestUnittest(unittest.TestCase):
    def test_failed_as_a_method(self) -> None:
        release_twice()


def test_failed_to_provoke(urmock: Mock) -> None:
    with urmock.expect("data-race"):
        pass


@pytest.fixture
def careless_setup() -> None:
    release_twice()


@pytest.fixture
def careless_teardown() -> Iterator[None]:
    yield
    release_twice()


def test_error_in_setup(careless_setup: None) -> None:
    pass


def test_passed_with_error_in_teardown(careless_teardown: None) -> None:
    pass


@pytest.mark.urmock_leaks
def test_passed_with_error_for_a_leak() -> None:
    opencl.buffer(opencl.context())


@pytest.mark.urmock_leaks("none")
def test_error_in_a_marker() -> None:
    pass


def test_passed_but_leaks_at_exit(queue: cl.CommandQueue) -> None:
    opencl.library.clRetainMemObject(ctypes.c_void_p((kept := make_buffer(queue)).int_ptr))
    assert kept.size == 16


@functools.cache
def cached_buffer(queue: cl.CommandQueue) -> cl.Buffer:
    return make_buffer(queue)


def test_passed_with_a_cache(queue: cl.CommandQueue) -> None:
    assert cached_buffer(queue).size == 16


@pytest.fixture(scope="module")
def shared_buffer(queue: cl.CommandQueue) -> cl.Buffer:
    return make_buffer(queue)


@pytest.fixture
def own_buffers() -> list[cl.Buffer]:
    return []


@pytest.mark.urmock_leaks("all")
def test_passed_with_garbage_and_fixtures(
    queue: cl.CommandQueue, shared_buffer: cl.Buffer, own_buffers: list[cl.Buffer]
) -> None:
    own_buffers.append(make_buffer(queue))
    cycle: list[object] = [make_buffer(queue)]
    cycle.append(cycle)


def test_passed_with_an_exception_through_a_destructor(queue: cl.CommandQueue) -> None:
    with pytest.raises(ZeroDivisionError):
        print(make_buffer(queue), 1 // len(""))


def test_passed_by_claiming(urmock: Mock) -> None:
    release_twice()
    assert [f.kind for f in urmock.findings()] == ["double-free"]
    (found,) = urmock.claim("double-free")
    assert (found.file, found.entry_point) == (opencl.__file__, "clReleaseMemObject")
    assert len(urmock.claim("leak")) == 0
    opencl.buffer(opencl.context())
    assert len(urmock.claim("leak")) == 1


def test_passed_with_warnings(urmock: Mock) -> None:
    urmock.set_level("double-free", "warn")
    urmock.fail_nth("urQueueFinish", 7, "DEVICE_LOST")
    release_twice()


def test_passed_with_faults(queue: cl.CommandQueue, urmock: Mock) -> None:
    calls = urmock.record("urMemBuffer*")
    with urmock.fail("urMemBufferCreate", "OUT_OF_DEVICE_MEMORY"), pytest.raises(cl.MemoryError):
        make_buffer(queue)
    make_buffer(queue)
    # PyOpenCL tries a second time, after collecting its garbage.
    assert [call.error for call in calls.calls] == ["OUT_OF_DEVICE_MEMORY", "OUT_OF_DEVICE_MEMORY", None]
    assert {(call.entry_point, call.inputs["Size"]) for call in calls.calls} == {("urMemBufferCreate", 16)}
    assert urmock.count("urMemBufferCreate") == 3
    urmock.reset_counts()
    assert urmock.count("*") == 0
    with pytest.raises(UrmockError, match='did you mean "urMemBufferCreate"'):
        urmock.count("urMemBuferCreate")
    with pytest.raises(UrmockError, match="OUT_OF_DEVICE_MEMORY"):
        urmock.fail_once("urMemBufferCreate", "OUT_OF_DEVICE_MEMROY")


def test_passed_with_answers_and_holds(queue: cl.CommandQueue, urmock: Mock) -> None:
    with urmock.answer("DEVICE_INFO_MAX_WORK_GROUP_SIZE", 64):
        assert queue.device.get_info(cl.device_info.MAX_WORK_GROUP_SIZE) == 64
    assert queue.device.get_info(cl.device_info.MAX_WORK_GROUP_SIZE) == 1024
    urmock.set_schedule("eager")
    data = np.zeros(4, np.int32)
    with urmock.hold() as hold:
        event = cl.enqueue_copy(queue, make_buffer(queue), data, is_blocking=False)
        assert hold.held == 1
        assert event.command_execution_status != cl.command_execution_status.COMPLETE
    event.wait()
