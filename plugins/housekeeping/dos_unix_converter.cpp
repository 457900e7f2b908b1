#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/success_condition.h"

namespace samovar {
namespace {

enum class Direction { Guess, ToUnix, ToDos };
enum class Added { Nothing, All, Converted, Failed };

struct ConversionLine {
  static constexpr std::size_t columns = 3;
  static constexpr std::string_view meaning = "path, wildcard, conversion";

  MaskedPath place;
  Direction direction = Direction::Guess;

  void declare(Options& options) {
    place.declare(options);
    options.choice("ConversionType", direction,
                   {{"guess", Direction::Guess}, {"dostounix", Direction::ToUnix}, {"unixtodos", Direction::ToDos}},
                   "The direction; `guess` turns a file into the other kind, and leaves a binary one alone.");
  }
  static ConversionLine of(const TextRow& row) {
    ConversionLine line{MaskedPath::of(row)};
    if (equals_ignoring_case(row[2], "dostounix")) line.direction = Direction::ToUnix;
    if (equals_ignoring_case(row[2], "unixtodos")) line.direction = Direction::ToDos;
    return line;
  }
};

struct DosUnixConverterSettings {
  LineList<ConversionLine> list;
  Subfolders subfolders;
  Added added = Added::All;
  SuccessCondition condition;

  void declare(Options& options) {
    list.declare(options);
    subfolders.declare(options);
    options.choice("resultfilenames", added,
                   {{"nothing", Added::Nothing},
                    {"all_filenames", Added::All},
                    {"only_processed_filenames", Added::Converted},
                    {"only_error_filenames", Added::Failed}},
                   "Which files join the result files.");
    condition.declare(options, "nr_errors_less_than");
  }
};

/// Calls `on_block` for each piece of a file.
template <class OnBlock>
void read_blocks(const std::string& path, Context& context, const OnBlock& on_block) {
  const auto source = context.files().read(path);
  std::string block(std::size_t{64} << 10, '\0');
  while (const std::size_t size = source->read(block)) {
    context.check_stop();
    on_block(std::string_view(block).substr(0, size));
  }
}

/// To Unix if CR and LF only come in pairs. Empty for a file with a NUL byte, which either way would be damaged.
std::optional<Direction> guess_direction(const std::string& path, Context& context) {
  bool is_binary = false;
  bool is_dos = true;
  char last = 0;
  read_blocks(path, context, [&](std::string_view block) {
    for (const char byte : block) {
      is_binary = is_binary || byte == '\0';
      is_dos = is_dos && (byte == '\n') == (last == '\r');
      last = byte;
    }
  });
  if (is_binary) return {};
  return is_dos && last != '\r' ? Direction::ToUnix : Direction::ToDos;
}

void convert(const std::string& path, Direction direction, Context& context) {
  const auto sink = context.files().write(path, {});
  bool holds_return = false;
  std::string converted;
  read_blocks(path, context, [&](std::string_view block) {
    converted.clear();
    for (const char byte : block) {
      if (byte == '\n' ? direction == Direction::ToDos : holds_return) converted += '\r';
      holds_return = byte == '\r';
      if (!holds_return) converted += byte;
    }
    sink->write(converted);
  });
  if (holds_return) sink->write("\r");
  sink->finish();
}

class DosUnixConverter : public JobEntry<DosUnixConverterSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Convert file between Windows and Unix",
                                      .summary = "Converts the line ends of files in place."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Tally tally(settings().condition, context());
    ResultFileAdder added(result, context());
    for (const ConversionLine& line : settings().list.lines(result, context()))
      tally.attempt([&] { convert_line(line, tally, added); });
    tally.report(result);
    if (result.success) result.counters.errors = 0;
    result.counters.written = tally.done();
    result.counters.rejected = failed_;
  }

 private:
  void convert_line(const ConversionLine& line, Tally& tally, ResultFileAdder& added) {
    const FileInfo source = existing(path_of(line.place.path, context()), context());
    const Wildcard wildcard(source.is_folder() ? context().expand(line.place.wildcard) : "");
    for (const FileInfo& file : select_files(source, Wildcard(), settings().subfolders.to_read(), context())) {
      // Kettle matches the whole address here.
      if (!wildcard.admits(short_name(file.path)) && !wildcard.admits(file_address(file.path))) continue;
      const std::int64_t errors = tally.errors();
      const bool is_done = tally.attempt([&] { convert_file(file.path, line.direction); });
      if (!is_done && tally.errors() == errors) return;
      if (is_done) tally.count_done();
      if (!is_done) ++failed_;
      if (settings().added == Added::All || settings().added == (is_done ? Added::Converted : Added::Failed))
        added.add(file.path);
    }
  }

  void convert_file(const std::string& path, Direction wanted) const {
    const auto direction = wanted == Direction::Guess ? guess_direction(path, context()) : wanted;
    if (direction) return convert(path, *direction, context());
    context().log().warning(fmt::format("{} is binary, and is left as it is", path));
  }

  std::int64_t failed_ = 0;
};

}
}

SAMOVAR_ENTRY("DOS_UNIX_CONVERTER", samovar::DosUnixConverter);
