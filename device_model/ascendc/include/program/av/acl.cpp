// ACL calls take effect at once and in program order. Device memory is the model's.
#include "av/acl.h"

#include <chrono>
#include <cstdlib>
#include <cstring>

#include "av/platform.h"
#include "av/short_float.h"

using av::Runtime;
using Instant = std::chrono::steady_clock::time_point;

namespace {
char context;

template <class T, class Value>
aclError Give(T* result, Value value) {
    if (!result) return ACL_ERROR_INVALID_PARAM;
    *result = value;
    return ACL_SUCCESS;
}

aclError Copy(void* to, size_t room, const void* from, size_t size, bool queued) {
    if (!size) return ACL_SUCCESS;
    if (aclError error = Runtime("begin_copy", to, room, from, size, queued)) return error;
    memmove(to, from, size);
    return Runtime("end_copy", to, from, size);
}
}  // namespace

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return nullptr; }
aclError aclrtGetLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
float aclFloat16ToFloat(aclFloat16 value) { return __builtin_bit_cast(av::ShortFloat<10>, value); }
aclFloat16 aclFloatToFloat16(float value) { return av::ShortFloat<10>(value).bits; }

size_t aclDataTypeSize(aclDataType type) {
    switch (type) {
        case ACL_INT8: case ACL_UINT8: case ACL_BOOL: case ACL_INT4: return 1;
        case ACL_FLOAT16: case ACL_BF16: case ACL_INT16: case ACL_UINT16: return 2;
        case ACL_FLOAT: case ACL_INT32: case ACL_UINT32: return 4;
        case ACL_DOUBLE: case ACL_INT64: case ACL_UINT64: case ACL_COMPLEX64: return 8;
        case ACL_COMPLEX128: return 16;
        default: return 0;
    }
}

// Any device number names the one device, since programs hard-code the number of their own.
aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
aclError aclrtResetDevice(int32_t) { return aclrtSynchronizeDevice(); }
aclError aclrtResetDeviceForce(int32_t) { return aclrtSynchronizeDevice(); }
aclError aclrtGetDevice(int32_t* device) { return Give(device, 0); }
aclError aclrtGetDeviceCount(uint32_t* count) { return Give(count, 1); }
aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t* value) {
    return Give(value, av::Platform()->avNumber(attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? "aiv" : "aic"));
}
aclError aclrtGetRunMode(aclrtRunMode* mode) { return Give(mode, Runtime("shares_memory") ? ACL_DEVICE : ACL_HOST); }
const char* aclrtGetSocName() { return av::Platform()->avSections["version"]["SoC_version"].c_str(); }
aclError aclrtSynchronizeDevice() { return Runtime("wait_for_device"); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtCreateContext(aclrtContext* result, int32_t) { return Give(result, &context); }
aclError aclrtDestroyContext(aclrtContext) { return aclrtSynchronizeDevice(); }
aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtGetCurrentContext(aclrtContext* result) { return Give(result, &context); }

aclError aclrtCreateStream(aclrtStream* stream) { return Give(stream, new char); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return aclrtCreateStream(stream); }
aclError aclrtDestroyStream(aclrtStream stream) { return aclrtSynchronizeStream(stream); }
aclError aclrtDestroyStreamForce(aclrtStream) { return ACL_SUCCESS; }
aclError aclrtSynchronizeStream(aclrtStream stream) { return Runtime("wait_for_stream", stream); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }

// Which work an event follows is not tracked: a wait for any event counts as a wait for all work.
aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return aclrtSynchronizeDevice(); }
aclError aclrtSynchronizeEvent(aclrtEvent) { return aclrtSynchronizeDevice(); }
aclError aclrtCreateEvent(aclrtEvent* event) { return Give(event, new Instant); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtDestroyEvent(aclrtEvent event) {
    delete static_cast<Instant*>(event);
    return ACL_SUCCESS;
}
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) {
    return Give(static_cast<Instant*>(event), std::chrono::steady_clock::now());
}
aclError aclrtResetEvent(aclrtEvent event, aclrtStream) { return Give(static_cast<Instant*>(event), Instant()); }
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
    if (!start || !end) return ACL_ERROR_INVALID_PARAM;
    auto elapsed = *static_cast<Instant*>(end) - *static_cast<Instant*>(start);
    return Give(milliseconds, std::chrono::duration<float, std::milli>(elapsed).count());
}

aclError aclrtMalloc(void** memory, size_t size, aclrtMemMallocPolicy, const char* file, int line) {
    if (!size) return ACL_ERROR_INVALID_PARAM;
    return Give(memory, reinterpret_cast<void*>(Runtime("allocate", size, false, file, line)));
}
aclError aclrtMallocAlign32(void** memory, size_t size, aclrtMemMallocPolicy policy, const char* file, int line) {
    return aclrtMalloc(memory, size, policy, file, line);
}
aclError aclrtFree(void* memory) { return memory ? Runtime("free", memory) : ACL_ERROR_INVALID_PARAM; }

aclError aclrtMallocHost(void** memory, size_t size) {
    if (!memory || !size) return ACL_ERROR_INVALID_PARAM;
    if (posix_memalign(memory, 64, size)) return ACL_ERROR_BAD_ALLOC;
    return Runtime("allocated_on_host", *memory, size);
}
aclError aclrtFreeHost(void* memory) {
    aclError error = memory ? Runtime("free_on_host", memory) : ACL_ERROR_INVALID_PARAM;
    if (!error) free(memory);
    return error;
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t size, aclrtMemcpyKind) {
    return Copy(to, room, from, size, false);
}
aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t size, aclrtMemcpyKind, aclrtStream) {
    return Copy(to, room, from, size, true);
}
aclError aclrtMemcpy2d(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    aclError error = ACL_SUCCESS;
    for (size_t row = 0; row < height && !error; ++row) {
        error = aclrtMemcpy((char*)to + row * toPitch, toPitch, (const char*)from + row * fromPitch, width, kind);
    }
    return error;
}
aclError aclrtMemset(void* memory, size_t room, int32_t byte, size_t size) {
    if (aclError error = Runtime("begin_fill", memory, room, size)) return error;
    memset(memory, byte, size);
    return Runtime("end_fill", memory, size);
}
aclError aclrtMemsetAsync(void* memory, size_t room, int32_t byte, size_t size, aclrtStream) {
    return aclrtMemset(memory, room, byte, size);
}
