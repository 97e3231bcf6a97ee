"""Loads the CUPTI named on the command line, and CUDA, locally; then sets 77 bytes."""

import sys
from ctypes import CDLL, byref, c_size_t, c_uint64, c_void_p

CDLL(sys.argv[1])
cuda = CDLL("libcuda.so.1")
context, stream, memory = c_void_p(), c_void_p(), c_uint64()
assert cuda.cuInit(0) == 0
assert cuda.cuDevicePrimaryCtxRetain(byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == 0
assert cuda.cuStreamCreate(byref(stream), 0) == 0
assert cuda.cuMemAlloc_v2(byref(memory), c_size_t(77)) == 0
assert cuda.cuMemsetD8Async(memory, 0, c_size_t(77), stream) == 0
assert cuda.cuStreamSynchronize(stream) == 0
