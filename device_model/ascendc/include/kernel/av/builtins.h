// The functions that the vendor's compiler has built in. They work on raw pointers, so automatic
// synchronisation does not see them, and they take their mask from the register.
#pragma once

#include "av/copies.h"
#include "av/system.h"
#include "av/vector/scalar_helpers.h"

namespace av {

template <class T>
AV_INLINE Tensor At(const T* pointer) {
    int64_t address = Address(pointer);
    if (0 < address && address < AV_UB_BYTES) {  // on a device, an offset into UB is its address
        address += AscendC::LocalTensor<uint8_t>(AscendC::TPosition::VECCALC, 0, 0).operand.address;
    }
    return Tensor(address, 0, 0, 0, kDType<std::conditional_t<std::is_void_v<T>, uint8_t, T>>);
}

template <int64_t fact>
struct SystemVariable {
    operator int64_t() const { return Ask(fact); }
};

// Loses to every other overload, the C library's included.
struct AnyNumber {
    float value;
    template <class T, class = std::enable_if_t<std::is_convertible_v<T, float>>>
    AnyNumber(T number) : value(number) {}
};

template <class T>
constexpr bool kIsNumber = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, half>;

// A namespace of their own lets a kernel declare the same names.
namespace builtins {

constexpr SystemVariable<Fact::kGROUP_INDEX> block_idx;
constexpr SystemVariable<Fact::kBLOCK_COUNT> block_num;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return Ask(Fact::kSUB_BLOCK_INDEX); }
inline int64_t get_subblockdim() { return Ask(Fact::kSUB_BLOCK_COUNT); }

// The empty pack makes these lose to a kernel's own templates.
template <class A, class B, class... None, class = std::enable_if_t<kIsNumber<A> && kIsNumber<B> && !sizeof...(None)>>
constexpr std::common_type_t<A, B>(min)(A a, B b, None...) { return b < a ? b : a; }
template <class A, class B, class... None, class = std::enable_if_t<kIsNumber<A> && kIsNumber<B> && !sizeof...(None)>>
constexpr std::common_type_t<A, B>(max)(A a, B b, None...) { return a < b ? b : a; }
template <class T, class... None, class = std::enable_if_t<kIsNumber<T> && !sizeof...(None)>>
constexpr T(abs)(T x, None...) { return x <= T(0) ? T(0) - x : x; }
template <class T, class... None, class = std::enable_if_t<std::is_floating_point_v<T> && !sizeof...(None)>>
inline T(sqrt)(T x, None...) { return __builtin_sqrt(x); }
inline float(sqrt)(AnyNumber x) { return __builtin_sqrtf(x.value); }

inline uint64_t get_imm(uint64_t value) { return value; }
inline uint64_t sbitset0(uint64_t word, int64_t bit) { return word & ~(uint64_t(1) << bit); }
inline uint64_t sbitset1(uint64_t word, int64_t bit) { return word | uint64_t(1) << bit; }
inline int64_t clz(uint64_t word) { return AscendC::CountLeadingZero(word); }
inline int64_t bcnt0(uint64_t word) { return AscendC::GetBitCount<0>(word); }
inline int64_t bcnt1(uint64_t word) { return AscendC::GetBitCount<1>(word); }
inline int64_t sff0(uint64_t word) { return AscendC::GetSFFValue<0>(word); }
inline int64_t sff1(uint64_t word) { return AscendC::GetSFFValue<1>(word); }

// Synchronisation.
enum class cache_line_t : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class dcci_dst_t : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
constexpr cache_line_t SINGLE_CACHE_LINE = cache_line_t::SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE = cache_line_t::ENTIRE_DATA_CACHE;
constexpr dcci_dst_t CACHELINE_ALL = dcci_dst_t::CACHELINE_ALL, CACHELINE_OUT = dcci_dst_t::CACHELINE_OUT;
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

#define AV_BUILTIN(name, op, parameters, operands) \
    AV_API void name(AV_UNPACK parameters AV_SITE) { Issue(Op::k##op, site, kUnchecked, operands); }
#define AV_UNPACK(...) __VA_ARGS__
AV_BUILTIN(pipe_barrier, PipeBarrier, (pipe_t pipe,), Barrier(pipe))
AV_BUILTIN(dsb, PipeBarrier, (mem_dsb_t,), Barrier(PIPE_ALL))
AV_BUILTIN(set_flag, SetFlag, (pipe_t from, pipe_t to, int64_t id,), FlagOperands(from * kPipes + to, id))
AV_BUILTIN(wait_flag, WaitFlag, (pipe_t from, pipe_t to, int64_t id,), FlagOperands(from * kPipes + to, id))
AV_BUILTIN(ffts_cross_core_sync, CrossCoreSetFlag, (pipe_t pipe, uint64_t message,),
           CoreFlag(message >> 4 & 3, pipe, message >> 8 & 15))
AV_BUILTIN(wait_flag_dev, CrossCoreWaitFlag, (int64_t id,), CoreFlag(0, PIPE_S, id))
AV_BUILTIN(trap, Trap, (), Instruction())
inline void set_ffts_base_addr(uint64_t) {}  // the model's cross-core flags need no memory
template <class Extent>
AV_API void dcci(const volatile void* line, Extent extent, dcci_dst_t = CACHELINE_OUT, AV_SITE) {
    Issue(Op::kDataCacheCleanAndInvalid, site, 0, CacheFlush(Address(line), int64_t(extent)));
}

// Modes and registers.
AV_BUILTIN(set_mask_norm, SetMaskNorm, (), Instruction())
AV_BUILTIN(set_mask_count, SetMaskCount, (), Instruction())
AV_BUILTIN(set_vector_mask, SetVectorMask, (uint64_t high, uint64_t low,), Setting(low, high))
AV_BUILTIN(set_mov_pad_val, SetPadValue, (uint64_t bits,), Setting(bits))
AV_BUILTIN(set_deqscale, SetDeqScale, (half scale,), Setting(BitsOf(scale).bits))
AV_BUILTIN(set_ctrl, SetCtrlSpr, (uint64_t bits,), Setting(bits))
AV_BUILTIN(set_atomic_none, SetAtomicNone, (), Instruction())
#undef AV_BUILTIN
#undef AV_UNPACK
template <class Word, class = std::enable_if_t<std::is_integral_v<Word>>>
AV_API void set_deqscale(Word bits, AV_SITE) { Issue(Op::kSetDeqScale, site, kUnchecked, Setting(bits)); }
AV_API int64_t get_ctrl(AV_SITE) { return Issue(Op::kGetCtrlSpr, site, kUnchecked); }
AV_API int64_t get_acc_val(AV_SITE) { return Issue(Op::kGetAccVal, site, kRaw); }
AV_API int64_t get_max_min_cnt(AV_SITE) { return Issue(Op::kGetReduceMaxMinCount, site, kRaw); }
AV_API int64_t get_rsvd_cnt(AV_SITE) { return Issue(Op::kGetGatherMaskRemainCount, site, kRaw); }
AV_API void set_cmpmask(const void* src, AV_SITE) { Issue(Op::kSetCmpMask, site, kRaw, MaskTransfer(At(src))); }
AV_API void get_cmpmask(void* dst, AV_SITE) { Issue(Op::kGetCmpMask, site, kRaw, MaskTransfer(At(dst))); }

// Copies. The third argument is a stream ID, which affects only speed.
#define AV_COPY(name)                                                                                          \
    AV_API void name(void* dst, const void* src, uint8_t, uint16_t rows, uint16_t length, uint16_t srcGap,     \
                     uint16_t dstGap, AV_SITE) {                                                               \
        Issue(Op::kDataCopy, site, kRaw, CopyRows(At(dst), At(src), rows, length, srcGap, dstGap));            \
    }
AV_COPY(copy_gm_to_ubuf)
AV_COPY(copy_ubuf_to_gm)
AV_COPY(copy_ubuf_to_ubuf)
#undef AV_COPY

#define AV_PADDED_COPY(name, op, Item)                                                                         \
    AV_API void name(void* dst, const void* src, uint8_t, uint16_t rows, uint32_t bytes, uint8_t left,         \
                     uint8_t right, uint32_t srcGap, uint32_t dstGap, AV_SITE) {                               \
        Issue(Op::k##op, site, kRaw | kDType<Item>,                                                            \
              CopyPadded(At((Item*)dst), At((Item*)src), rows, bytes, srcGap, dstGap, false, left, right));    \
    }
#define AV_PADDED_COPIES(bits)                                                   \
    AV_PADDED_COPY(copy_gm_to_ubuf_align_b##bits, DataCopyPad, uint##bits##_t)   \
    AV_PADDED_COPY(copy_ubuf_to_gm_align_b##bits, DataCopyPadOut, uint##bits##_t)
AV_PADDED_COPIES(8) AV_PADDED_COPIES(16) AV_PADDED_COPIES(32)
#undef AV_PADDED_COPIES
#undef AV_PADDED_COPY

}  // namespace builtins
}  // namespace av

using namespace av::builtins;
