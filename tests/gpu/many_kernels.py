"""many_kernels.py KERNELS ROUNDS: launches so many distinct kernels, so many times each."""
import ctypes
import sys

kernels, rounds = int(sys.argv[1]), int(sys.argv[2])
cuda = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    result = getattr(cuda, name)(*arguments)
    assert result == 0, f"{name} gave {result}"


def made_by(name, *arguments):
    made = ctypes.c_void_p()
    call(name, ctypes.byref(made), *arguments)
    return made


source = ".version 7.0\n.target sm_75\n.address_size 64\n" + "".join(
    f".entry count_{i}(.param .u64 at) {{ .reg .u64 p; ld.param.u64 p, [at];"
    " red.global.add.u32 [p], 1; ret; }\n" for i in range(kernels))
call("cuInit", 0)
call("cuCtxSetCurrent", made_by("cuDevicePrimaryCtxRetain", 0))
module = made_by("cuModuleLoadData", source.encode())
functions = [made_by("cuModuleGetFunction", module, b"count_%d" % i) for i in range(kernels)]
counter, total = made_by("cuMemAlloc_v2", ctypes.c_size_t(4)), ctypes.c_uint()
call("cuMemsetD32_v2", counter, 0, ctypes.c_size_t(1))
parameters = (ctypes.c_void_p * 1)(ctypes.addressof(counter))
for function in functions * rounds:
    call("cuLaunchKernel", function, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)
call("cuMemcpyDtoH_v2", ctypes.byref(total), counter, ctypes.c_size_t(4))
print(total.value, "launches ran")
