"""The process of these tests never uses the device, so the plugin must leave it free to fork."""

import multiprocessing


def release_twice() -> None:
    import opencl

    memory = opencl.buffer(opencl.context())
    assert memory
    opencl.release(memory)
    opencl.release(memory)


def test_forks() -> None:
    child = multiprocessing.get_context("fork").Process(target=release_twice)
    child.start()
    child.join()
    assert child.exitcode == 0
