#include <cerrno>
#include <charconv>
#include <random>

#include "generating_step.h"
#include "samovar/expr/digest.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/secure_bytes.h"

namespace samovar {
namespace {

enum class Kind { None, Number, Integer, String, TimeUuid, RandomUuid, Mac128, Mac160 };

struct RandomValueSettings {
  struct Field {
    std::string name;
    Kind kind = Kind::None;

    void declare(Options& options) {
      options.add("name", name, "The new field.");
      options.choice("type", kind,
                     {{"random number", Kind::Number},
                      {"random integer", Kind::Integer},
                      {"random string", Kind::String},
                      {"random uuid", Kind::TimeUuid},
                      {"random uuid4", Kind::RandomUuid},
                      {"random machmacmd5", Kind::Mac128},
                      {"random machmacsha1", Kind::Mac160}},
                     "What it holds; only the UUIDs and the MACs are unpredictable enough for secrets.");
    }
  };
  std::vector<Field> fields;

  void declare(Options& options) { options.list("fields/field", fields, "The fields to add."); }
};

ValueMeta field_for(const std::string& name, Kind kind) {
  switch (kind) {
    case Kind::None: return {name, Type::None};
    case Kind::Number: return {name, Type::Number, 10, 5};
    case Kind::Integer: return {name, Type::Integer, 10, 0};
    case Kind::String: return {name, Type::String, 13};
    case Kind::TimeUuid:
    case Kind::RandomUuid: return {name, Type::String, 36};
    default: return {name, Type::String, 100};
  }
}

class RandomValue : public WithSettings<RandomValueSettings, GeneratingStep> {
 public:
  static constexpr StepTraits traits{.title = "Generate random value",
                                     .summary = "Adds random numbers, texts and UUIDs; without input, writes one row."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    for (const auto& [name, kind] : settings().fields) {
      ValueMeta field = field_for(name, kind);
      field.mask = default_mask(field.type, conventions());
      fields.add(field);
    }
    return fields;
  }

 private:
  std::vector<Column> generate(std::size_t rows) override {
    std::vector<Column> columns;
    for (const auto& field : settings().fields) columns.push_back(column_of(field.kind, rows));
    return columns;
  }

  Column column_of(Kind kind, std::size_t rows) {
    if (kind == Kind::None) return Column::constant(Type::None, {}, rows);
    ColumnBuilder column(field_for({}, kind).type, rows);
    if (kind == Kind::Number) {
      for (double& cell : column.cells<double>()) cell = static_cast<double>(bits_() >> 11) * 0x1p-53;
    } else if (kind == Kind::Integer) {
      for (std::int64_t& cell : column.cells<std::int64_t>()) cell = static_cast<std::int32_t>(bits_());
    } else if (kind == Kind::String) {
      for (Text& cell : column.cells<Text>()) {
        char* digits = column.arena().reserve(13);
        cell = column.arena().commit(
            static_cast<std::size_t>(std::to_chars(digits, digits + 13, bits_() >> 1, 32).ptr - digits));
      }
    } else {
      fill_secure(kind, column);
    }
    return column.finish();
  }

  /// The MAC under a random key that is thrown away is no different from random bytes.
  void fill_secure(Kind kind, ColumnBuilder& column) {
    const std::size_t width = kind == Kind::Mac160 ? 40 : 32;
    const std::string digits = to_hex(secure_bytes(column.size() * width / 2));
    constexpr std::int64_t millis_from_1582 = 12'219'292'800'000;
    ticks_ = std::max(ticks_, (current_millis() + millis_from_1582) * 10'000);
    std::string text;
    std::size_t at = 0;
    for (Text& cell : column.cells<Text>()) {
      text.assign(digits, std::exchange(at, at + width), width);
      if (kind == Kind::TimeUuid || kind == Kind::RandomUuid) make_uuid(kind, text);
      cell = column.arena().text(text);
    }
  }

  /// From 32 random hex digits, as RFC 4122 lays out versions 1 and 4.
  void make_uuid(Kind kind, std::string& text) {
    text[12] = '4';
    text[16] = "89ab"[bits_() % 4];
    if (kind == Kind::TimeUuid) {
      ++ticks_;
      fmt::format_to(text.data(), "{:08x}{:04x}1{:03x}", ticks_ & 0xFFFF'FFFF, ticks_ >> 32 & 0xFFFF,
                     ticks_ >> 48 & 0xFFF);
      text[21] = "13579bdf"[bits_() % 8];  // the mark of a node that is not a network card
    }
    for (const std::size_t dash : {8U, 13U, 18U, 23U}) text.insert(dash, 1, '-');
  }

  static std::mt19937_64 seeded() {
    const std::string bytes = secure_bytes(32);
    std::seed_seq seed(bytes.begin(), bytes.end());
    return std::mt19937_64(seed);
  }

  std::mt19937_64 bits_ = seeded();
  std::int64_t ticks_ = 0;  ///< The time in the last UUID, in units of 100 ns.
};

}
}

SAMOVAR_STEP("RandomValue", samovar::RandomValue);
