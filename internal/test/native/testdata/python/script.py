"""Releases a buffer twice on each of several threads, while another keeps the GIL busy."""

import threading

import opencl

context = opencl.context()
done = threading.Event()


def release_twice() -> None:
    for _ in range(5):
        memory = opencl.buffer(context)
        opencl.release(memory)
        opencl.release(memory)  # again


def spin() -> None:
    while not done.is_set():
        pass


threading.Thread(target=spin).start()
threads = [threading.Thread(target=release_twice) for _ in range(3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
done.set()
