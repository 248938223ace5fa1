// The keywords and number types that the vendor's compiler has built in.
#pragma once

#include <type_traits>

#include "av/issue.h"
#include "av/short_float.h"

#ifndef __global__
#define __global__
#endif
#ifndef __aicore__
#define __aicore__
#endif
#define __vector__
#define __cube__
#define __mix__(...)
#define __schedmode__(...)
#define __host_aicore__
#define __host__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __kfc_workspace__
#define __sync_alias__
#define __sync_noalias__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __BLOCK_LOCAL__
#ifndef __forceinline__
#define __forceinline__ inline
#endif
#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// A built-in type converts as the device's does, in `c ? h : 0` say, so use it where there is one.
#if defined(__FLT16_MANT_DIG__) && (defined(__clang__) || __GNUC__ >= 13 || defined(__x86_64__))
using half = _Float16;
#else
using half = av::ShortFloat<10>;
#define _Float16 half
#endif
using bfloat16_t = av::ShortFloat<7>;
using float16_t = half;
using float32_t = float;
#define __fp16 half
#define __bf16 bfloat16_t

namespace AscendC {
using ::bfloat16_t;
using ::half;

struct int4b_t {
    int8_t storage;
};
}  // namespace AscendC

namespace av {

// Other types, such as structs, count as unsigned integers of their size.
template <class T>
constexpr int64_t kDType = sizeof(T) == 8   ? DType::kUint64
                           : sizeof(T) == 4 ? DType::kUint32
                           : sizeof(T) == 2 ? DType::kUint16
                                            : DType::kUint8;
using AscendC::int4b_t;
#define AV_DTYPE(type, code) template <> constexpr inline int64_t kDType<type> = DType::code;
AV_EACH_DTYPE(AV_DTYPE)
AV_DTYPE(long long, kInt64)
#undef AV_DTYPE

template <class T>
constexpr int64_t kBits = std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T);

template <class T>
AV_INLINE Bits BitsOf(T value) {
    Bits word;
    __builtin_memcpy(&word.bits, &value, sizeof(T) < 8 ? sizeof(T) : 8);
    return word;
}

}  // namespace av
