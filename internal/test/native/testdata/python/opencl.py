"""Enough of OpenCL to misuse it, with nothing but ctypes, which lets go of the GIL for each call."""

import ctypes
from ctypes import c_size_t, c_uint64, c_void_p

library = ctypes.CDLL("libOpenCL.so.1")
library.clCreateContextFromType.restype = library.clCreateBuffer.restype = c_void_p


def context() -> c_void_p:
    return c_void_p(library.clCreateContextFromType(None, c_uint64(4), None, None, None))


def buffer(owner: c_void_p) -> c_void_p:
    return c_void_p(library.clCreateBuffer(owner, c_uint64(1), c_size_t(64), None, None))


def release(memory: c_void_p) -> None:
    library.clReleaseMemObject(memory)  # releases
