#include "samovar/sdk/date_mask.h"

#include <numeric>

#include "value/date_pattern.h"
#include "value/fixed_date.h"

namespace samovar {
namespace {

template <class Cell>
constexpr bool has_nanos = std::is_same_v<Cell, Timestamp>;

}

struct DateMask::Compiled {
  Compiled(std::string_view mask, const Conventions& conventions, std::string_view zone, std::string_view locale,
           bool lenient)
      : pattern(mask, conventions, zone, locale, lenient),
        default_zone(zone.empty() || zone == conventions.zone ? pattern.zone : TimeZone(conventions.zone)),
        fixed_date(FixedDate::of(pattern.tokens, false)),
        fixed_timestamp(FixedDate::of(pattern.tokens, true)) {
    const bool may_look_like_jdbc = mask.find(':', mask.find('-')) != std::string_view::npos;
    const bool is_jdbc = std::string_view("yyyy-MM-dd HH:mm:ss.SSSSSSSSS").starts_with(mask);
    jdbc_differs = may_look_like_jdbc && !(is_jdbc && default_zone.id() == pattern.zone.id());
  }

  struct Clocks {
    WallClock own;
    WallClock jdbc;
  };
  Clocks clocks() const { return {WallClock(pattern.zone), WallClock(default_zone)}; }

  template <class Cell>
  const std::optional<FixedDate>& fixed() const {
    return has_nanos<Cell> ? fixed_timestamp : fixed_date;
  }

  template <class Cell>
  std::optional<Cell> parse_one(std::string_view text, Clocks& clocks) const {
    if constexpr (has_nanos<Cell>) {
      const std::optional<Timestamp> time = parse_jdbc_timestamp(text, clocks.jdbc);
      return time ? time : pattern.parse(text, true, clocks.own);
    } else {
      const std::optional<Timestamp> time = pattern.parse(text, false, clocks.own);
      return time ? std::optional(millis_of(*time)) : std::nullopt;
    }
  }

  template <class Cell>
  Column parse(std::span<const Text> texts, Type type, std::vector<std::uint32_t>& failed) const {
    ColumnBuilder values(type, texts.size());
    const std::span<Cell> cells = values.cells<Cell>();
    std::vector<std::uint32_t> left;
    if (const auto& layout = fixed<Cell>(); layout && !(has_nanos<Cell> && jdbc_differs)) {
      layout->parse(texts, pattern.zone, cells, left);
    } else {
      left.resize(texts.size());
      std::iota(left.begin(), left.end(), 0);
    }
    Clocks both = clocks();
    for (const std::uint32_t row : left) {
      if (const std::optional<Cell> cell =
              texts[row].empty() ? std::nullopt : parse_one<Cell>(texts[row].view(), both)) {
        cells[row] = *cell;
      } else {
        values.set_null(row);
        if (!texts[row].empty()) failed.push_back(row);
      }
    }
    return values.finish();
  }

  void format_one(Timestamp time, WallClock& clock, std::string& out) const { pattern.format(time, true, clock, out); }
  void format_one(std::int64_t date, WallClock& clock, std::string& out) const {
    pattern.format(timestamp_of(date), false, clock, out);
  }

  template <class Cell>
  std::string format_one(Cell cell) const {
    std::string text;
    WallClock clock(pattern.zone);
    format_one(cell, clock, text);
    return text;
  }

  template <class Cell>
  Column format(const Column& values) const {
    if (const auto& layout = fixed<Cell>()) {
      if (std::optional<Column> texts = layout->template format<Cell>(values, pattern.zone)) return *std::move(texts);
    }
    ColumnBuilder texts(Type::String);
    WallClock clock(pattern.zone);
    std::string text;
    for (const Cell& cell : values.cells<Cell>()) {
      text.clear();
      format_one(cell, clock, text);
      texts.append_text(text);
    }
    texts.inherit_nulls(values);
    return texts.finish();
  }

  DatePattern pattern;
  TimeZone default_zone;
  std::optional<FixedDate> fixed_date;
  std::optional<FixedDate> fixed_timestamp;
  bool jdbc_differs;  ///< A text of the mask's layout may mean another time in JDBC's form, which comes first.
};

DateMask::DateMask(std::string_view mask, const Conventions& conventions, std::string_view zone,
                   std::string_view locale, bool lenient)
    : compiled_(std::make_shared<Compiled>(mask, conventions, zone, locale, lenient)) {}

std::optional<std::int64_t> DateMask::parse_date(std::string_view text) const {
  Compiled::Clocks clocks = compiled_->clocks();
  return compiled_->parse_one<std::int64_t>(text, clocks);
}

std::optional<Timestamp> DateMask::parse_timestamp(std::string_view text) const {
  Compiled::Clocks clocks = compiled_->clocks();
  return compiled_->parse_one<Timestamp>(text, clocks);
}

Column DateMask::parse(const Column& texts, Type type, std::vector<std::uint32_t>& failed) const {
  return type == Type::Timestamp ? compiled_->parse<Timestamp>(texts.cells<Text>(), type, failed)
                                 : compiled_->parse<std::int64_t>(texts.cells<Text>(), type, failed);
}

std::string DateMask::format(std::int64_t date) const { return compiled_->format_one(date); }
std::string DateMask::format(Timestamp timestamp) const { return compiled_->format_one(timestamp); }

Column DateMask::format(const Column& values) const {
  return values.type() == Type::Timestamp ? compiled_->format<Timestamp>(values)
                                          : compiled_->format<std::int64_t>(values);
}

}
