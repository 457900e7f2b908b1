#include "reader/scan.h"

#include <array>
#include <bit>
#include <span>

#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reader/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace samovar::text::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each of 64 bytes.
HWY_INLINE std::uint64_t find(const char* block, char wanted) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  const auto pattern = hn::Set(tag, static_cast<std::uint8_t>(wanted));
  std::uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 64; at += hn::Lanes(tag)) {
    std::uint64_t part = 0;
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(block + at));
    hn::StoreMaskBits(tag, hn::Eq(bytes, pattern), reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << at;
  }
  return bits;
}

/// All bits if none is set.
HWY_INLINE std::uint64_t below_first(std::uint64_t bits) { return ~bits & (bits - 1); }

/// Sets the bits from each odd set bit up to, but without, the next.
HWY_INLINE std::uint64_t between_pairs(std::uint64_t bits) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  const hn::Full128<std::uint64_t> tag;
  return hn::GetLane(hn::CLMulLower(hn::Set(tag, bits), hn::Set(tag, ~std::uint64_t{0})));
#else
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

/// Writes a fixed number of offsets whatever their count, since a loop of the exact length would be mispredicted.
HWY_INLINE void write_offsets(std::uint64_t bits, std::uint32_t base, std::uint32_t* to) {
#if HWY_TARGET == HWY_AVX3
  const hn::ScalableTag<std::uint32_t> tag;
  auto offsets = hn::Add(hn::Iota(tag, 0), hn::Set(tag, base));
#pragma GCC unroll 4
  for (int shift = 0; shift < 64; shift += 16) {
    const auto part = static_cast<std::uint16_t>(bits >> shift);
    hn::StoreU(hn::CompressBits(offsets, reinterpret_cast<const std::uint8_t*>(&part)), tag, to);
    to += std::popcount(part);
    offsets = hn::Add(offsets, hn::Set(tag, 16));
  }
#else
  constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;  // keeps the compiler from branching on zero
  do {
#pragma GCC unroll 12
    for (int i = 0; i < 12; ++i) {
      std::uint32_t offset = base + static_cast<std::uint32_t>(std::countr_zero(bits | top_bit));
      asm("" : "+r"(offset));  // gathering these into a vector store is slower than plain stores
      *to++ = offset;
      bits &= bits - 1;
    }
  } while (bits != 0);
#endif
}

/// Of 64 bytes.
struct Found {
  std::uint64_t edges;
  std::uint64_t line_ends;
  std::uint64_t oddities;
};

HWY_INLINE std::span<const Found> find_edges(const Scan scan, std::span<Found> found) {
  std::uint64_t was_enclosed = 0;
  std::uint64_t after_edge = 1;
  std::uint64_t after_closing = 0;
  Found* end = found.data();
  for (std::uint32_t at = scan.from; at < scan.to; at += 64) {
    const char* block = scan.text + at;
    const std::uint64_t breaks = find(block, '\n') | find(block, '\r');
    const std::uint64_t quotes = find(block, scan.enclosure) & ~breaks;
    const std::uint64_t enclosed = between_pairs(quotes) ^ was_enclosed;
    const std::uint64_t closing = quotes & ~enclosed;
    std::uint64_t edges = (find(block, scan.separator) | breaks) & ~enclosed;

    const std::uint64_t opening = quotes & enclosed;
    const std::uint64_t past_closing = closing << 1 | after_closing;
    std::uint64_t stops = (opening & ~(edges << 1 | after_edge | past_closing)) | (past_closing & ~(edges | quotes)) |
                          (find(block, scan.escape) & ~breaks);
    if (scan.to - at < 64) stops |= std::uint64_t{1} << (scan.to - at);
    was_enclosed = 0 - (enclosed >> 63);
    after_edge = edges >> 63;
    after_closing = closing >> 63;
    edges &= below_first(stops);
    *end++ = {edges, edges & breaks, (opening & past_closing) | (breaks & enclosed)};
    if (stops != 0) break;
  }
  return {found.data(), end};
}

std::size_t run_scan(const Scan& scan) {
  std::array<Found, Scan::window / 64> found;
  std::uint32_t* const offsets = scan.marks;
  std::uint16_t* const line_ends = scan.line_ends;
  std::uint16_t* odd_ends = scan.odd_ends;
  std::uint32_t at = scan.from;
  std::size_t marks = 0;
  std::size_t lines = 0;
  for (auto [edges, ends, oddities] : find_edges(scan, found)) {
    write_offsets(edges, at, offsets + marks);
    do {
      line_ends[lines] = static_cast<std::uint16_t>(marks + std::popcount(edges & below_first(ends)));
      lines += ends != 0 ? 1 : 0;
      ends &= ends - 1;
    } while (ends != 0);
    while (oddities != 0) {
      *odd_ends++ = static_cast<std::uint16_t>(marks + std::popcount(edges & below_first(oddities)));
      oddities &= ~below_first(edges & ~below_first(oddities));
    }
    marks += std::popcount(edges);
    at += 64;
  }
  *odd_ends = Scan::no_mark;
  return lines;
}

}
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace samovar::text {

// Highway's own dispatch is in libhwy, which spends 3 ms calibrating a timer whenever it is loaded.
const std::vector<Scanner>& scanners() {
  static const std::vector<Scanner> usable = [] {
    std::vector<Scanner> found;
#if HWY_ARCH_X86
    const auto offer = [&](bool supported, const Scanner& scanner) {
      if (supported && scanner.run != nullptr) found.push_back(scanner);
    };
    const bool avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
    const bool avx512 =
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
    offer(avx2 && avx512, {"AVX-512", HWY_CHOOSE_AVX3(run_scan)});
    offer(avx2, {"AVX2", HWY_CHOOSE_AVX2(run_scan)});
    offer(__builtin_cpu_supports("ssse3"), {"SSSE3", HWY_CHOOSE_SSSE3(run_scan)});
#endif
    found.push_back({"baseline", &HWY_STATIC_DISPATCH(run_scan)});
    return found;
  }();
  return usable;
}

}
#endif
