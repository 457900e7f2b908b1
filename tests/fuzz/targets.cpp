// Each target feeds one parser through the public API. Bad input may fail with an Error; nothing else may happen.

#include "targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include "samovar/builder.h"
#include "samovar/feed.h"
#include "samovar/registry.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"
#include "samovar/testing.h"

namespace samovar::fuzz {
namespace {

Engine& engine() {
  static Engine shared({.batch_rows = 3});
  return shared;
}

/// Options and fields are always valid UTF-8.
std::string_view as_text(std::string_view bytes) {
  return bytes.substr(0, std::min(valid_utf8_size(bytes), bytes.find('\0')));
}

std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return fmt::format("/proc/self/fd/{}", file);
}

/// Runs the flow, with `rows` for its step "in" if there are any, and touches every value that "step" writes.
void run(const TransBuilder& flow, const Batch& rows = {}) {
  Trans trans(engine(), flow.build());
  trans.on_rows("step", [](std::size_t /*copy*/, const Batch& batch) { test::rows_of(batch); });
  std::optional<Feed> feed;
  if (!rows.empty()) feed.emplace(trans, "in", rows.fields());
  trans.start();
  if (feed) {
    feed->push(rows);
    feed->finish();
  }
  if (const Result& result = trans.wait(); result.error) throw Error(*result.error);
}

/// Loads, and never runs: the input may name any step.
void metadata(std::string_view input) {
  const XmlDocument document = XmlDocument::parse(input, "input");
  if (document.root().name() == "job") {
    const JobMeta job(document);
    return;
  }
  const TransMeta trans(document);
  for (const StepMeta& step : trans.steps()) {
    engine().variables().expand(step.name);
    Options options(step.xml);
    if (const StepType* type = engine().registry().find_step(step.type)) type->declare(options);
  }
}

/// The first byte chooses the reader and its options.
void csv(std::string_view input) {
  const int choice = input.empty() ? 0 : input.front();
  const auto pick = [choice](int bit, std::string_view no, std::string_view yes) {
    return (choice >> bit & 1) != 0 ? yes : no;
  };
  const std::string file = file_with(input.substr(input.empty() ? 0 : 1));
  TransBuilder flow("csv");
  flow.step("step", pick(0, "CsvInput", "TextFileInput"),
            {{"filename", file},
             {"file/name", file},
             {"file/type", "CSV"},
             {"format", "mixed"},
             {"separator", pick(1, ",", "||")},
             {"enclosure", "\""},
             {"header", pick(2, "N", "Y")},
             {"escapechar", pick(3, "", "\\")},
             {"newline_possible", pick(3, "N", "Y")},
             {"lazy_conversion", pick(4, "N", "Y")},
             {"encoding", pick(7, "UTF-8", "windows-1252")}})
      .add("fields/field", {{"name", "a"}, {"type", "String"}, {"trim_type", "both"}})
      .add("fields/field", {{"name", "b"}, {"type", pick(5, "String", "Integer")}})
      .add("fields/field", {{"name", "c"}, {"type", "String"}});
  run(flow);
}

/// A mask, and on a second line a text to read with it.
void masks(std::string_view input) {
  static const Conventions conventions(engine().variables(), engine().registry());
  const std::vector<std::string_view> lines = split(as_text(input), '\n');
  const std::vector<Value> samples{std::int64_t{INT64_MIN}, -1234.5, Decimal(123456789, 4),
                                   Value::of_date(1'709'208'000'123), Timestamp{-1, 5}};
  bool has_compiled = false;
  for (const Value& sample : samples) {
    try {
      const ValueMeta field{
          .type = sample.type(), .mask = std::string(lines.front()), .lenient_date = lines.size() > 2};
      const Formatter formatter(field, conventions);
      has_compiled = true;
      const Batch texts = test::batch_of("text String", {{formatter.format(sample)}, {lines.back()}});
      RowErrors errors;
      formatter.format(Parser(field, conventions).parse(texts.column(0), errors));
    } catch (const Error&) {  // a number's mask is rarely a date's
    }
  }
  if (!has_compiled) fail(ErrorKind::Invalid, "no type takes the mask");
}

void expression(std::string_view type, std::string_view text) {
  static const Batch rows =
      test::batch_of("s String, i Integer, n Number, d Date, b BigNumber, f Boolean",
                     {{"tea", 7, 2.5, Value::of_date(1'709'208'000'123), Decimal(1999, 2), true},
                      {"größer 😀", std::int64_t{INT64_MIN}, -1e300, Value::of_date(-1), Decimal(0), false}});
  TransBuilder flow("expression");
  flow.step("in", "Injector");
  flow.step("step", type)
      .add("formula", {{"field_name", "x"}, {"formula_string", as_text(text)}, {"value_type", "String"}});
  flow.hops({"in", "step"});
  run(flow, rows);
}

/// A path, and on the further lines a document.
void json_path(std::string_view input) {
  const std::string_view text = as_text(input);
  const std::size_t end = std::min(text.find('\n'), text.size());
  TransBuilder flow("json");
  flow.step("in", "Injector");
  flow.step("step", "JsonInput", {{"IsInFields", "Y"}, {"valueField", "json"}})
      .add("fields/field", {{"name", "x"}, {"path", text.substr(0, end)}, {"type", "String"}});
  flow.hops({"in", "step"});
  run(flow, test::batch_of("json String", {{text.substr(end)}}));
}

/// The input is what the gzip stream holds. It goes into one stored block, so that the fuzzer works on the cube format
/// itself.
void cube(std::string_view input) {
  const std::string_view content = input.substr(0, UINT16_MAX);
  const std::size_t size = content.size();
  std::string gzip("\x1F\x8B\x08\0\0\0\0\0\0\x03\x01", 11);
  for (const std::size_t byte : {size, size >> 8, ~size, ~size >> 8}) gzip += static_cast<char>(byte);
  gzip += content;
  std::uint32_t sum = ~0U;
  for (const char byte : content) {
    sum ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) sum = sum >> 1 ^ ((sum & 1) != 0 ? 0xEDB88320 : 0);
  }
  for (const std::uint32_t word : {~sum, static_cast<std::uint32_t>(size)})
    gzip.append(reinterpret_cast<const char*>(&word), 4);
  TransBuilder flow("cube");
  flow.step("step", "CubeInput", {{"file/name", file_with(gzip)}});
  run(flow);
}

}

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all{
      {"metadata", metadata},
      {"csv", csv},
      {"masks", masks},
      {"formula", [](std::string_view text) { expression("Formula", text); }},
      {"java", [](std::string_view text) { expression("Janino", text); }},
      {"jsonpath", json_path},
      {"cube", cube}};
  return all;
}

void load_plugins() {
  for (const Registry::Listing& type : engine().registry().list("step"))
    engine().registry().find_step(type.ids.front());
}

}
