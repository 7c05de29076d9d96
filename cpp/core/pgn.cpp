#include "core/pgn.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace formbook {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_blank(char c) { return c == ' ' || c == '\t'; }
/// Files that were joined have a byte-order mark each.
bool is_margin(char c) { return is_blank(c) || c == '\xef' || c == '\xbb' || c == '\xbf'; }
bool is_in_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// Takes the characters that satisfy `wanted` off the front of the text.
std::string_view take_while(std::string_view& text, bool (*wanted)(char)) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, wanted));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char wanted) {
  const bool is_there = text.starts_with(wanted);
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

/// Takes `[Name "` and returns the name, or nothing if the text starts otherwise.
std::string_view take_opening(std::string_view& text) {
  if (!take(text, '[')) {
    return {};
  }
  const std::string_view name = take_while(text, is_in_name);
  return !take_while(text, is_blank).empty() && take(text, '"') ? name : std::string_view();
}

/// Takes `value"]`, or returns a null view. Many writers leave the quotes in a value unescaped.
std::string_view take_value(std::string_view& text) {
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"') {
      std::string_view rest = text.substr(at + 1);
      take_while(rest, is_blank);
      if (take(rest, ']')) {
        return std::exchange(text, rest).substr(0, at);
      }
    }
  }
  text = {};
  return {};
}

bool ends_in_comment(std::string_view moves) {
  const std::size_t brace = moves.find_last_of("{}");
  return brace != kNowhere && moves[brace] == '{';
}

}  // namespace

PgnTags::PgnTags(std::string_view text) {
  std::size_t moves = 0;  // Where the lines since the last run of tags start.
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t run = at;
    const std::int64_t first_line = line_ends;
    std::size_t run_end = at;
    for (bool has_tags = true; has_tags && at < text.size();) {
      const std::size_t end = std::min(text.find('\n', at), text.size());
      has_tags = add_tags(text.substr(at, end - at));
      line_ends += end < text.size() ? 1 : 0;
      at = end + 1;
      run_end = has_tags ? at : run_end;
    }
    if (run_end == run) {
      continue;
    }
    const auto own = std::span(tags_).subspan(first_tags_.back());
    const bool has_white = std::ranges::find(own, "White", &Tag::name) != own.end();
    if (has_white || !ends_in_comment(text.substr(moves, run - moves))) {
      first_tags_.push_back(tags_.size());
      first_lines.push_back(first_line);
    }
    tags_.resize(first_tags_.back());
    moves = run_end;
  }
}

/// False for a line that does not start with a tag.
bool PgnTags::add_tags(std::string_view line) {
  take_while(line, is_margin);
  std::string_view name = take_opening(line);
  if (name.empty()) {
    return false;
  }
  while (true) {
    if (!name.empty()) {
      tags_.push_back({.name = name, .value = take_value(line)});
    }
    const std::size_t next = line.empty() ? kNowhere : line.find('[');
    if (next == kNowhere) {
      return true;
    }
    line.remove_prefix(next);
    name = take_opening(line);
  }
}

std::vector<std::string_view> PgnTags::names() const {
  std::vector<std::string_view> found(tags_.size());
  std::ranges::transform(tags_, found.begin(), &Tag::name);
  return found;
}

std::vector<std::string_view> PgnTags::values(std::string_view name) const {
  std::vector<std::string_view> found(first_lines.size());
  for (std::size_t game = 0; game < found.size(); ++game) {
    const auto own = std::span(tags_).first(first_tags_[game + 1]).subspan(first_tags_[game]);
    const auto is_wanted = [&](const Tag& tag) {
      return tag.name == name && tag.value.data() != nullptr;
    };
    if (const auto tag = std::ranges::find_if(own, is_wanted); tag != own.end()) {
      found[game] = tag->value;
    }
  }
  return found;
}

}  // namespace formbook
