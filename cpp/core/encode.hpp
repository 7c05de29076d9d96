// Turning labels into codes, and codes into other values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/code_table.hpp"
#include "core/team.hpp"

namespace formbook {

/// Numbers the distinct items of `width` bytes in order of appearance. Writes each item's number
/// to `codes`, and returns where each number first appears.
std::vector<std::uint32_t> factorise(std::span<const std::byte> items, std::size_t width,
                                     std::span<std::uint32_t> codes, const Team& team);
/// The same on the calling thread.
std::vector<std::uint32_t> factorise(std::span<const std::byte> items, std::size_t width,
                                     std::span<std::uint32_t> codes);

std::uint64_t hash_of(std::span<const std::byte> bytes);

/// A short text itself, so that finding it touches one cache line; or else a long one's hash.
class TextKey {
 public:
  TextKey() = default;
  explicit TextKey(std::string_view text) : size_(static_cast<std::uint32_t>(text.size())) {
    const std::size_t size = text.size();
    // The first, middle and last pieces may overlap, and together cover every byte.
    if (size > sizeof words_) {
      words_[0] = hash_of(std::as_bytes(std::span(text)));
    } else if (size >= sizeof(std::uint64_t)) {
      cover<std::uint64_t>(text);
    } else if (size >= sizeof(std::uint32_t)) {
      cover<std::uint32_t>(text);
    } else if (size > 0) {
      cover<std::uint8_t>(text);
    }
  }

  [[nodiscard]] bool is_whole() const { return size_ <= sizeof words_; }
  [[nodiscard]] std::uint64_t hash() const {
    // Each mask has a byte that UTF-8 never does, so no text can make its factor zero.
    const std::uint64_t front =
        fold(words_[0] ^ 0xff51afd7ed558ccdU, words_[1] ^ 0xc4ceb9fe1a85ec53U);
    return fold(front + size_, words_[2] ^ 0x9e3779f97f4a7c15U);
  }
  bool operator==(const TextKey& other) const {
    return ((words_[0] ^ other.words_[0]) | (words_[1] ^ other.words_[1]) |
            (words_[2] ^ other.words_[2]) | (size_ ^ other.size_)) == 0;
  }

 private:
  /// Mixes two words in one multiplication.
  static std::uint64_t fold(std::uint64_t x, std::uint64_t y) {
    const auto product = static_cast<__uint128_t>(x) * y;
    return static_cast<std::uint64_t>(product ^ (product >> 64U));
  }

  template <class Piece>
  void cover(std::string_view text) {
    const auto piece_at = [&](std::size_t start) {
      Piece piece = 0;
      std::memcpy(&piece, &text[start], sizeof piece);
      return piece;
    };
    const std::size_t last = text.size() - sizeof(Piece);
    words_ = {piece_at(0), piece_at(last / 2), piece_at(last)};
  }

  std::array<std::uint64_t, 3> words_{};
  std::uint32_t size_ = 0;
};

/// The distinct texts that it has been shown, numbered in order of appearance.
class Lexicon {
 public:
  /// Writes the code of text_at(0), text_at(1) ... to `codes`.
  template <class TextAt>
  void encode(const TextAt& text_at, std::span<std::uint32_t> codes, const Team& team) {
    table_.number(Texts<TextAt>{*this, text_at}, codes, team);
  }

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  std::string_view operator[](std::size_t code) const {
    return std::string_view(characters_).substr(starts_[code], starts_[code + 1] - starts_[code]);
  }

 private:
  template <class TextAt>
  struct Texts {
    Lexicon& lexicon;
    TextAt text_at;

    [[nodiscard]] TextKey key(std::size_t i) const { return TextKey(text_at(i)); }
    [[nodiscard]] bool matches(std::size_t i, const TextKey& key, std::size_t code) const {
      return key.is_whole() || lexicon[code] == text_at(i);
    }
    void keep(std::size_t i) const {
      lexicon.starts_.push_back(lexicon.characters_.append(text_at(i)).size());
    }
  };

  CodeTable<TextKey> table_;
  std::string characters_;
  std::vector<std::size_t> starts_{0};
};

template <class Code>
std::size_t checked_code(Code code, std::size_t count) {
  const auto place = static_cast<std::size_t>(code);
  if (place >= count) {
    throw std::out_of_range("a code is out of range");
  }
  return place;
}

/// Appends the codes that are not yet `seen`, in order of appearance, and marks them.
void collect_codes(std::span<const std::int32_t> codes, std::span<std::uint8_t> seen,
                   std::vector<std::int32_t>& found);

/// taken[i] = values[codes[i]].
template <class Value, class Code>
void take(std::span<const Value> values, std::span<const Code> codes, std::span<Value> taken,
          const Team& team) {
  team.for_items(codes.size(),
                 [=](std::size_t i) { taken[i] = values[checked_code(codes[i], values.size())]; });
}

}  // namespace formbook
