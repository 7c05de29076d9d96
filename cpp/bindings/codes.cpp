// From values to codes, and back.
#include "bindings/arrays.hpp"
#include "bindings/arrow.hpp"
#include "core/encode.hpp"
#include "core/pgn.hpp"

namespace formbook::bindings {
namespace {

using Codes = Array<std::int32_t>;

Array<std::uint32_t> new_codes(py::ssize_t size) {
  require(size <= std::numeric_limits<std::int32_t>::max(), "there must be fewer than 2^31 rows");
  return new_column<std::uint32_t>(size);
}

py::tuple factorise_rows(const py::array& rows, int threads) {
  require(rows.ndim() >= 1 && (rows.flags() & py::array::c_style) != 0 && rows.nbytes() > 0,
          "rows must be contiguous and not empty");
  const std::span bytes(static_cast<const std::byte*>(rows.data()),
                        static_cast<std::size_t>(rows.nbytes()));
  auto codes = new_codes(rows.shape(0));
  const auto first = with_team(threads, [bytes, to = edit(codes)](const Team& team) {
    return factorise(bytes, bytes.size() / to.size(), to, team);
  });
  return py::make_tuple(codes.view("int32"), Array<std::uint32_t>(std::ssize(first), first.data()));
}

py::array encode_texts(Lexicon& lexicon, const py::object& texts, int threads) {
  const TextColumn column(texts);
  auto codes = new_codes(column.size());
  auto rest = edit(codes);
  with_team(threads, [&](const Team& team) {
    column.for_chunks([&](std::size_t size, const auto& text_at) {
      lexicon.encode(text_at, rest.first(size), team);
      rest = rest.subspan(size);
    });
  });
  return codes.view("int32");
}

py::array encode_tag(const PgnTags& tags, std::string_view name, Lexicon& lexicon) {
  auto codes = new_codes(std::ssize(tags.first_lines));
  with_team(1, [&, to = edit(codes)](const Team& team) {
    const auto values = tags.values(name);
    lexicon.encode([&](std::size_t game) { return values[game]; }, to, team);
  });
  return codes.view("int32");
}

py::list texts_in(const Lexicon& lexicon) {
  py::list texts(lexicon.size());
  for (std::size_t code = 0; code < lexicon.size(); ++code) {
    texts[code] = py::str(lexicon[code]);
  }
  return texts;
}

Codes used_codes(const std::vector<Codes>& columns, std::size_t count) {
  std::vector<std::uint8_t> seen(count);
  std::vector<std::int32_t> found;
  for (const Codes& codes : columns) {
    if (found.size() < count) {
      with_team(1, [&, from = view(codes)](const Team&) { collect_codes(from, seen, found); });
    }
  }
  return Codes(std::ssize(found), found.data());
}

template <class Value, class Code>
Array<Value> take_values(const Array<Value>& values, const Array<Code>& codes, int threads) {
  auto taken = new_column<Value>(codes.size());
  with_team(threads,
            [&, to = edit(taken)](const Team& team) { take(view(values), view(codes), to, team); });
  return taken;
}

template <class... Value>
void bind_take(py::module_& module) {
  const auto exact = [](const char* name) { return py::arg(name).noconvert(); };
  const auto bind = [&](auto function) {
    module.def("take", function, exact("values"), exact("codes"), py::arg("threads"));
  };
  (bind(&take_values<Value, std::int32_t>), ...);
  (bind(&take_values<Value, std::uint16_t>), ...);
  (bind(&take_values<Value, std::uint8_t>), ...);
}

}  // namespace

void bind_codes(py::module_& module) {
  module.def("factorise", &factorise_rows);
  module.def("used_codes", &used_codes);
  bind_take<std::uint32_t, std::uint64_t, std::uint8_t>(module);
  py::class_<Lexicon>(module, "Lexicon")
      .def(py::init<>())
      .def("__len__", &Lexicon::size)
      .def("encode", &encode_texts)
      .def("texts", &texts_in);
  py::class_<PgnTags>(module, "PgnTags")
      .def(py::init([](const py::bytes& text) {
             return with_team(1,
                              [all = std::string_view(text)](const Team&) { return PgnTags(all); });
           }),
           py::keep_alive<1, 2>())
      .def_readonly("line_ends", &PgnTags::line_ends)
      .def("first_lines",
           [](const PgnTags& tags) {
             return Array<std::int64_t>(std::ssize(tags.first_lines), tags.first_lines.data());
           })
      .def("names", &PgnTags::names)
      .def("encode", &encode_tag);
}

}  // namespace formbook::bindings
