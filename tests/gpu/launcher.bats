#!/usr/bin/env bats
# Device choice and --check with the real driver, against what CUDA and nvidia-smi say.
# shellcheck disable=SC2154  # run sets stderr

load ../helpers
load ../launcher/common

setup() {
    need_gpu
    start_afresh
    mapfile -t UUIDS < <(nvidia-smi --query-gpu=uuid --format=csv,noheader)
}

# cuda_sees OPTION...: prints the UUID of each GPU that CUDA's driver gives the program.
cuda_sees() {
    gpuwrap --quiet --no-merge "$@" "$PYTHON" -c '
import ctypes, uuid
cuda, count, raw = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.create_string_buffer(16)
assert cuda.cuInit(0) == 0 and cuda.cuDeviceGetCount(ctypes.byref(count)) == 0
for device in range(count.value):
    assert cuda.cuDeviceGetUuid_v2(raw, device) == 0
    print("GPU-%s" % uuid.UUID(bytes=raw.raw))'
}

@test "a rank given --devices 0 sees that GPU, also by its UUID and as the nearest" {
    need_python ctypes
    same "$(cuda_sees --devices 0)" "${UUIDS[0]}"
    same "$(cuda_sees --devices "${UUIDS[0]}")" "${UUIDS[0]}"
    same "$(CUDA_VISIBLE_DEVICES=${UUIDS[0]} cuda_sees --devices nearest)" "${UUIDS[0]}"
}

@test "the GPU after the last is refused, with the list of those there are" {
    refused "there is no GPU ${#UUIDS[@]}" gpuwrap --devices ${#UUIDS[@]} echo ran
    local uuid
    for uuid in "${UUIDS[@]}"; do has "$stderr" "$uuid"; done
}

@test "--check finds the driver, the GPU and CUPTI" {
    local driver bus
    IFS=', ' read -r driver bus < <(nvidia-smi --query-gpu=driver_version,pci.bus_id --format=csv,noheader)
    bus=${bus: -12}
    run -0 gpuwrap --check
    has "$output" "ok       driver    $driver"
    has "$output" "${UUIDS[0]}, bus ${bus,,}"
    has "$output" "ok       CUPTI"
}
