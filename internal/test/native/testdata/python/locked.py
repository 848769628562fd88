"""One thread calls the device under a lock, which another waits for while it holds the GIL."""

import ctypes
import threading

import opencl

without_gil, with_gil = ctypes.CDLL("./locked.so"), ctypes.PyDLL("./locked.so")
thread = threading.Thread(target=without_gil.allocate_under_lock, args=[opencl.context()])
thread.start()
while not ctypes.c_int.in_dll(without_gil, "is_held"):
    pass
with_gil.wait_for_lock()
thread.join()
