// Finds the tags of chess games in Portable Game Notation. The moves are only passed over.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace formbook {

/// Views into a text of whole games, which must outlive them.
class PgnTags {
 public:
  explicit PgnTags(std::string_view text);

  /// The tags' names, in order of appearance and with repeats.
  [[nodiscard]] std::vector<std::string_view> names() const;
  /// Each game's value of a tag, with its escapes still in it. It is empty where there is none.
  [[nodiscard]] std::vector<std::string_view> values(std::string_view name) const;

  std::vector<std::int64_t> first_lines;  ///< Of each game, counted from 0.
  std::int64_t line_ends = 0;

 private:
  struct Tag {
    std::string_view name, value;
  };

  bool add_tags(std::string_view line);

  std::vector<Tag> tags_;
  std::vector<std::size_t> first_tags_{0};  ///< Of each game, and then the end.
};

}  // namespace formbook
