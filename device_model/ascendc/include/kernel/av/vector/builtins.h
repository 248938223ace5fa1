// The vector instructions that the vendor's compiler has built in.
#pragma once

#include "av/builtins.h"
#include "av/vector/compare.h"
#include "av/vector/moves.h"
#include "av/vector/reductions.h"

namespace av {
inline uint64_t addressRegisters[4][8];
}

namespace av::builtins {

#define AV_TWO int64_t repeats, uint16_t dstBlock, uint16_t xBlock, uint16_t dstRepeat, uint16_t xRepeat
#define AV_THREE \
    int64_t repeats, uint8_t dstBlock, uint8_t xBlock, uint8_t yBlock, uint8_t dstRepeat, uint8_t xRepeat, uint8_t yRepeat
#define AV_OF_TWO(...) \
    Elementwise(ByRegister(repeats), Strided(At(dst), dstBlock, dstRepeat), Strided(At(x), xBlock, xRepeat), Strided(), __VA_ARGS__)
#define AV_OF_THREE(dst, y) Binary(ByRegister(repeats), dst, At(x), y, {dstBlock, xBlock, yBlock, dstRepeat, xRepeat, yRepeat})

#define AV_UNARY_BUILTIN(name, op)                          \
    template <class T>                                      \
    AV_API void name(T* dst, const T* x, AV_TWO, AV_SITE) { \
        Issue(Op::k##op, site, kRaw | At(dst).dtype, AV_OF_TWO(Bits())); \
    }
AV_UNARY_BUILTIN(vabs, Abs) AV_UNARY_BUILTIN(vrelu, Relu) AV_UNARY_BUILTIN(vexp, Exp) AV_UNARY_BUILTIN(vln, Ln)
AV_UNARY_BUILTIN(vsqrt, Sqrt) AV_UNARY_BUILTIN(vrsqrt, Rsqrt) AV_UNARY_BUILTIN(vrec, Reciprocal)
AV_UNARY_BUILTIN(vnot, Not) AV_UNARY_BUILTIN(vcopy, Copy)
#undef AV_UNARY_BUILTIN

#define AV_BINARY_BUILTIN(name, op, variant)                              \
    template <class T, class U>                                           \
    AV_API void name(T* dst, const U* x, const U* y, AV_THREE, AV_SITE) { \
        Issue(Op::k##op, site, kRaw | variant, AV_OF_THREE(At(dst), At(y))); \
    }
#define AV_PLAIN(name, op) AV_BINARY_BUILTIN(name, op, kDType<T>)
AV_PLAIN(vadd, Add) AV_PLAIN(vsub, Sub) AV_PLAIN(vmul, Mul) AV_PLAIN(vdiv, Div) AV_PLAIN(vmax, Max) AV_PLAIN(vmin, Min)
AV_PLAIN(vand, And) AV_PLAIN(vor, Or) AV_PLAIN(vaddrelu, AddRelu) AV_PLAIN(vsubrelu, SubRelu)
AV_PLAIN(vmadd, FusedMulAdd) AV_PLAIN(vmaddrelu, MulAddRelu) AV_BINARY_BUILTIN(vmla, MulAddDst, (kPair<U, T>))
#undef AV_PLAIN
#undef AV_BINARY_BUILTIN

#define AV_SCALAR_BUILTIN(name, op, variant)                              \
    template <class T, class U, class S>                                  \
    AV_API void name(T* dst, const U* x, S scalar, AV_TWO, AV_SITE) {     \
        Issue(Op::k##op, site, kRaw | variant, AV_OF_TWO(BitsOf(U(scalar)))); \
    }
#define AV_PLAIN(name, op) AV_SCALAR_BUILTIN(name, op, kDType<T>)
AV_PLAIN(vadds, Adds) AV_PLAIN(vmuls, Muls) AV_PLAIN(vmaxs, Maxs) AV_PLAIN(vmins, Mins) AV_PLAIN(vlrelu, LeakyRelu)
AV_PLAIN(vshl, ShiftLeft) AV_SCALAR_BUILTIN(vaxpy, Axpy, (kPair<U, T>))
#undef AV_PLAIN
#undef AV_SCALAR_BUILTIN

template <class T>
AV_API void vshr(T* dst, const T* x, int32_t distance, AV_TWO, bool rounds, AV_SITE) {
    Issue(Op::kShiftRight, site, kRaw | kDType<T>, AV_OF_TWO(BitsOf(distance), rounds));
}

template <class T, class S>
AV_API void vector_dup(T* dst, S scalar, AV_TWO, AV_SITE) {
    const T* x = nullptr;
    Issue(Op::kDuplicate, site, kRaw | kDType<T>, AV_OF_TWO(BitsOf(T(scalar))));
}

template <class T>
AV_API void vbrcb(T* dst, const T* x, uint16_t dstBlock, uint16_t dstRepeat, int64_t repeats, AV_SITE) {
    constexpr int64_t xBlock = 1, xRepeat = 1;
    Issue(Op::kBrcb, site, kRaw | kDType<T>, AV_OF_TWO(Bits()));
}

// A conversion's name ends in the initial of its rounding.
#define AV_CONVERSION(name, From, To, mode)                                                  \
    AV_API void vconv_##name(To* dst, const From* x, AV_TWO, AV_SITE) {                      \
        Issue(Op::kCast, site, kRaw | kPair<From, To> | Rounding::k##mode << 8, AV_OF_TWO(Bits(), Rounding::k##mode)); \
    }
#define AV_ROUNDED(name, From, To)                                                           \
    AV_CONVERSION(name##r, From, To, RINT) AV_CONVERSION(name##f, From, To, FLOOR)           \
    AV_CONVERSION(name##c, From, To, CEIL) AV_CONVERSION(name##a, From, To, ROUND)           \
    AV_CONVERSION(name##z, From, To, TRUNC)
#define AV_EITHER(name, From, To) AV_CONVERSION(name, From, To, NONE) AV_ROUNDED(name, From, To)
AV_CONVERSION(f162f32, half, float, NONE) AV_CONVERSION(bf162f32, bfloat16_t, float, NONE)
AV_CONVERSION(s82f16, int8_t, half, NONE) AV_CONVERSION(u82f16, uint8_t, half, NONE)
AV_CONVERSION(s162f32, int16_t, float, NONE) AV_CONVERSION(s322s16, int32_t, int16_t, NONE)
AV_CONVERSION(s322s64, int32_t, int64_t, NONE) AV_CONVERSION(s642s32, int64_t, int32_t, NONE)
AV_CONVERSION(deq, int32_t, half, NONE) AV_CONVERSION(f322f16o, float, half, ODD)
AV_EITHER(f322f16, float, half) AV_EITHER(f162s8, half, int8_t) AV_EITHER(f162u8, half, uint8_t)
AV_EITHER(s162f16, int16_t, half) AV_EITHER(s322f32, int32_t, float)
AV_ROUNDED(f162s16, half, int16_t) AV_ROUNDED(f162s32, half, int32_t) AV_ROUNDED(bf162s32, bfloat16_t, int32_t)
AV_ROUNDED(f322bf16, float, bfloat16_t) AV_ROUNDED(f322f32, float, float) AV_ROUNDED(f322s16, float, int16_t)
AV_ROUNDED(f322s32, float, int32_t) AV_ROUNDED(f322s64, float, int64_t) AV_ROUNDED(s642f32, int64_t, float)
#undef AV_EITHER
#undef AV_ROUNDED
#undef AV_CONVERSION

AV_API void vconv_s42f16(half* dst, const void* packed, AV_TWO, AV_SITE) {
    const int4b_t* x = static_cast<const int4b_t*>(packed);
    Issue(Op::kCast, site, kRaw | kPair<int4b_t, half>, AV_OF_TWO(Bits()));
}

#define AV_COMPARISONS(name, relation)                                                                         \
    template <class T>                                                                                         \
    AV_API void vcmp_##name(const T* x, const T* y, AV_THREE, AV_SITE) {                                       \
        Elementwise call = AV_OF_THREE(Tensor(), At(y));                                                       \
        call.mode = Relation::k##relation;                                                                         \
        Issue(Op::kCompareToRegister, site, kRaw | kDType<T>, call);                                           \
    }                                                                                                          \
    template <class T>                                                                                         \
    AV_API void vcmpv_##name(uint8_t* dst, const T* x, const T* y, AV_THREE, AV_SITE) {                        \
        IssueInMode(Op::kCompare, site, Relation::k##relation, AV_OF_THREE(At(dst), At(y)), kRaw);                 \
    }                                                                                                          \
    template <class T, class S>                                                                                \
    AV_API void vcmpvs_##name(uint8_t* dst, const T* x, S scalar, AV_TWO, AV_SITE) {                           \
        IssueInMode(Op::kCompareScalar, site, Relation::k##relation, AV_OF_TWO(BitsOf(T(scalar))), kRaw);          \
    }
AV_COMPARISONS(lt, LT) AV_COMPARISONS(gt, GT) AV_COMPARISONS(eq, EQ)
AV_COMPARISONS(le, LE) AV_COMPARISONS(ge, GE) AV_COMPARISONS(ne, NE)
#undef AV_COMPARISONS

// In mode 1, `y` holds the bits.
template <class T>
AV_API void vsel(T* dst, const T* x, const void* y, AV_THREE, uint8_t mode = 0, AV_SITE) {
    bool withScalar = mode == SelectMode::kTENSOR_SCALAR;
    IssueSelect(site, mode, AV_OF_THREE(At(dst), At(withScalar ? nullptr : static_cast<const T*>(y))),
                withScalar ? At(y) : Tensor(), withScalar, kRaw);
}
#undef AV_OF_THREE
#undef AV_OF_TWO
#undef AV_THREE
#undef AV_TWO

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define AV_REDUCTION(name, op, order, ...)                                                                     \
    template <class T>                                                                                         \
    AV_API void name(T* dst, const T* x, int64_t repeats, uint16_t dstRepeat, uint16_t xBlock, uint16_t xRepeat, \
                     __VA_ARGS__) {                                                                            \
        ReduceGroups(Op::k##op, site, ByRegister(repeats), At(dst), At(x), dstRepeat, xBlock, xRepeat, order, kRaw); \
    }
AV_REDUCTION(vcadd, WholeReduceSum, 0, AV_SITE) AV_REDUCTION(vcpadd, PairReduceSum, 0, AV_SITE)
AV_REDUCTION(vcgadd, BlockReduceSum, 0, AV_SITE) AV_REDUCTION(vcgmax, BlockReduceMax, 0, AV_SITE)
AV_REDUCTION(vcgmin, BlockReduceMin, 0, AV_SITE)
AV_REDUCTION(vcmax, WholeReduceMax, order, int64_t order = VALUE_INDEX, AV_SITE)
AV_REDUCTION(vcmin, WholeReduceMin, order, int64_t order = VALUE_INDEX, AV_SITE)
#undef AV_REDUCTION

template <class T>
AV_API void vcadd(T* dst, const T* x, int64_t repeats, uint16_t dstRepeat, uint16_t xBlock, uint16_t xRepeat,
                  bool toRegister, AV_SITE) {
    if (!toRegister) return vcadd(dst, x, repeats, dstRepeat, xBlock, xRepeat, site);
    Issue(Op::kReduceSum, site, kRaw | kDType<T>,
          FullReduction(ByRegister(repeats), Strided(), Strided(At(x), xBlock, xRepeat), Strided(), Bits(), 0, Tensor(), 0, 1));
}

// A kernel keeps only 32 bits of the table's address, and the offsets share the rest with it.
template <class T>
AV_API void vgather(T* dst, const uint32_t* offsets, uint32_t table, uint16_t dstRepeat, int64_t repeats, AV_SITE) {
    const char* start = reinterpret_cast<const char*>(offsets) + int32_t(table - uint32_t(Address(offsets)));
    Follow(Op::kGather, site, ByRegister(repeats), Strided(At(dst), 1, dstRepeat), At(start - table % 32), At(offsets),
           table % 32, kRaw);
}

template <class T>
AV_API void vreducev2(T* dst, const T* x, const void* bits, uint16_t repeats, uint8_t xBlock, uint8_t pattern,
                      uint16_t xRepeat, uint8_t bitsRepeat, AV_SITE) {
    Compact(site, At(dst), At(x), At(bits), pattern, -1, 0, {xBlock, repeats, xRepeat, bitsRepeat}, kRaw);
}

template <class T>
AV_API void vtranspose(T* dst, const T* x, AV_SITE) {
    Issue(Op::kTranspose, site, kRaw | kDType<T>, SquareTranspose(At(dst), At(x)));
}

enum ub_addr8_t { VA0, VA1, VA2, VA3 };
AV_API void set_va_reg_sb(ub_addr8_t name, const uint64_t* addresses) {
    for (int i = 0; i < 8; ++i) addressRegisters[name][i] = addresses[i];
}
#define AV_SCATTER(bits)                                                                                       \
    AV_API void scatter_vnchwconv_b##bits(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstRepeat, \
                                          uint16_t srcRepeat, bool dstHigh = false, bool srcHigh = false, AV_SITE) { \
        const uint64_t* all = reinterpret_cast<const uint64_t*>(addressRegisters);                             \
        TransposeRows(site, kDType<uint##bits##_t>, all + 8 * dst, all + 8 * src,                              \
                      {dstHigh, srcHigh, repeats, dstRepeat, srcRepeat}, kRaw);                                \
    }
AV_SCATTER(8) AV_SCATTER(16) AV_SCATTER(32)
#undef AV_SCATTER

}  // namespace av::builtins
