// float16 and bfloat16, for compilers that have neither.
#pragma once

#include <cstdint>
#include <type_traits>

namespace av {

// A 16-bit float for scalar code. It computes in float and rounds to nearest even.
template <int fractionBits>
class ShortFloat {
    static constexpr int kBias = (1 << (14 - fractionBits)) - 1, kDropped = 23 - fractionBits;
    static constexpr uint32_t kInfinity = (2 * kBias + 1) << fractionBits;

    __attribute__((always_inline)) static constexpr uint16_t Narrow(float value) {
        uint32_t word = __builtin_bit_cast(uint32_t, value), sign = word >> 16 & 0x8000;
        word &= 0x7FFFFFFF;
        if (word > 0x7F800000) return sign | kInfinity | 1 << (fractionBits - 1);
        int exponent = int(word >> 23) - 127 + kBias, shift = kDropped;
        if (kBias != 127 && exponent < 1) {
            word = (word & 0x7FFFFF) | 0x800000;
            shift = exponent < kDropped - 25 ? 26 : kDropped + 1 - exponent;
        } else {
            word -= uint32_t(127 - kBias) << 23;
        }
        word = (word + (1u << (shift - 1)) - 1 + (word >> shift & 1)) >> shift;
        return sign | (word < kInfinity ? word : kInfinity);
    }

public:
    uint16_t bits;

    ShortFloat() = default;
    template <class T, class = std::enable_if_t<std::is_convertible_v<T, float>>>
    __attribute__((always_inline)) constexpr ShortFloat(T value) : bits(Narrow(static_cast<float>(value))) {}

    __attribute__((always_inline)) constexpr operator float() const {
        uint32_t size = bits & 0x7FFF, sign = uint32_t(bits & 0x8000) << 16;
        if (kBias != 127 && size < 1u << fractionBits) {
            return (sign ? -1.0f : 1.0f) * size / float(1 << 24);
        }
        uint32_t rebias = size >= kInfinity ? 254 - 2 * kBias : 127 - kBias;
        return __builtin_bit_cast(float, sign | ((size << kDropped) + (rebias << 23)));
    }

    __attribute__((always_inline)) constexpr ShortFloat operator-() const { return -float(*this); }
#define AV_SHORT_FLOAT_OPERATOR(op)                                                         \
    template <class T, class = std::enable_if_t<std::is_same_v<T, ShortFloat>>>             \
    __attribute__((always_inline)) constexpr T operator op(T other) const { return float(*this) op float(other); } \
    __attribute__((always_inline)) constexpr ShortFloat& operator op##=(float other) { return *this = float(*this) op other; }
    AV_SHORT_FLOAT_OPERATOR(+)
    AV_SHORT_FLOAT_OPERATOR(-)
    AV_SHORT_FLOAT_OPERATOR(*)
    AV_SHORT_FLOAT_OPERATOR(/)
#undef AV_SHORT_FLOAT_OPERATOR
};

}  // namespace av
