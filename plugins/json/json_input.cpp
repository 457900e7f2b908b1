#include <algorithm>
#include <mutex>

#include "array_splitter.h"
#include "field_values.h"
#include "samovar/sdk/document_step.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/json_text.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/tasks.h"
#include "samovar/sdk/variable_names.h"

namespace samovar::json {
namespace {

constexpr std::size_t largest_document = std::size_t{1} << 30;
constexpr std::int64_t largest_unsplit_file = 4 << 20;
constexpr std::size_t part_size = 256 << 10;

struct JsonInputSettings {
  DocumentOptions documents;
  std::vector<DocumentField> fields;
  bool ignores_missing_paths = false;
  bool leaf_to_null = true;
  std::optional<bool> includes_nulls;

  void declare(Options& options) {
    documents.declare(options, "valueField");
    documents.declare_url(options);
    options.add("removeSourceField", documents.removes_field, "Whether that field is dropped.", "REMOVE_SOURCE_FIELDS");
    options.list("fields/field", fields, "The fields. The values that their paths find are paired by position.");
    options.add("ignoreMissingPath", ignores_missing_paths, "Whether a path may find nothing but nulls.",
                "IGNORE_MISSING_PATH");
    options.add("defaultPathLeafToNull", leaf_to_null, "Whether a path finds a null where its last key is missing.");
    options.add("includeNulls", includes_nulls,
                "Whether rows of nothing but nulls are kept; by default, as KETTLE_JSON_INPUT_INCLUDE_NULLS says.");
  }
};

/// What each path has found in a document, or in a part of one.
struct Finds {
  struct OfPath {
    std::size_t count = 0;
    bool has_value = false;
  };
  std::vector<OfPath> paths;
  std::size_t rows = 0;  ///< Without those that are dropped.

  void add(const Finds& more) {
    paths.resize(more.paths.size());
    for (std::size_t index = 0; index < paths.size(); ++index) {
      paths[index].count += more.paths[index].count;
      paths[index].has_value |= more.paths[index].has_value;
    }
    rows += more.rows;
  }
};

/// The memory for reading one text at a time.
struct Workspace {
  Tree tree;
  std::vector<Matches> matches;
  std::vector<FieldValues> values;

  std::vector<Column> finish(RowErrors& errors) {
    std::vector<Column> columns;
    for (FieldValues& field : values) columns.push_back(field.finish(errors));
    return columns;
  }
};

/// A file or a part of one, as the pool has read it.
struct Piece {
  Document document;
  bool is_last = true;
  Finds finds{};
  std::vector<Column> values{};
  RowErrors errors{};
  std::optional<Error> failure{};
};

/// Whether the text neither starts like a JSON value nor is one.
bool is_prose(std::string_view text) {
  text = strip(text);
  if (text.empty() || std::string_view("{[\"':]}").find(text.front()) != std::string_view::npos) return false;
  return !is_bare_value(text);
}

class JsonInput final : public DocumentStep {
 public:
  using Settings = JsonInputSettings;
  static constexpr StepTraits traits{
      .title = "JSON input",
      .summary = "Reads the values that JSONPath expressions find in files or in a field.",
      .error_code = "JsonInput001"};

  JsonInput(const Settings& settings, StepContext& context)
      : DocumentStep(settings.documents, Rejects::IncomingRow, context),
        settings_(settings),
        includes_nulls_(settings.includes_nulls.value_or(context.variables().is_on("KETTLE_JSON_INPUT_INCLUDE_NULLS"))),
        utf8_("UTF-8", context.conventions()),
        tasks_(context.pool()) {
    for (const DocumentField& field : settings.fields) {
      const ValueMeta meta = field.resolved(context);
      add_field(meta, field.repeats ? Gaps::Nulls : Gaps::None);
      parsers_.emplace_back(meta.type, Parser(meta, conventions(), {}));
      path_texts_.push_back(expand_names(context.variables(), field.path.raw));
      paths_.push_back(parse_path(path_texts_.back()));
    }
    array_keys_ = shared_array(paths_);
    own_ = borrow();
  }

 private:
  void read(const Document& document) override {
    if (!document.file) return read_text(document);
    const FileInfo& file = *document.file;
    if (!file.exists()) return read_missing(document);
    if (array_keys_ && file.size > largest_unsplit_file) return read_in_parts(document);
    submit({document}, 0, 1, [this, file](std::string& text) {
      text.clear();
      if (has_content(file)) load(context().files().read(file.path), file.size, file.path, text);
    });
  }

  void drain() override {
    while (!tasks_.empty()) deliver(tasks_.take());
  }

  std::vector<Column> take_values(RowErrors& errors) override { return own_->finish(errors); }

  void read_text(const Document& document) {
    Finds finds;
    try {
      if (document.is_on_web) {
        load(fetch(document), 0, document.name(), own_->tree.text());
      } else if (is_prose(document.text)) {
        take_prose(document.text);
      } else {
        own_->tree.text() = document.text;
      }
      finds = search(*own_, own_->tree.parse(document.name()), 0);
      check(finds, true, document);
    } catch (const Error& error) {
      return reject(document, error);
    }
    const std::size_t rows = collect(*own_);
    rows > 0 ? add_rows(document, rows) : add_null_row(finds, document);
  }

  /// Kettle reads it as one string, and flows that parse a server's error pages rely on that.
  void take_prose(std::string_view text) {
    if (!std::exchange(has_met_prose_, true)) {
      context().log().warning(
          fmt::format("the field {} holds text that is not JSON, such as {}; it counts as one string",
                      quote(settings_.documents.field), quote(strip(text))));
    }
    append_json_string(own_->tree.text().erase(), strip(text));
  }

  /// As in Kettle, if an error hop takes the row, the file then counts as an empty one.
  void read_missing(const Document& document) {
    drain();
    reject(document, missing(*document.file));
    read_text({document.row});
  }

  void load(std::unique_ptr<ByteSource> source, std::int64_t likely_size, const std::string& name,
            std::string& text) const {
    const Charset charset = utf8_.take_byte_order_mark(source);
    if (likely_size > static_cast<std::int64_t>(largest_document)) refuse_size(name);
    text.resize(static_cast<std::size_t>(std::max<std::int64_t>(likely_size, 0)) + 1);
    const std::size_t size = source->fill(text);
    if (size == text.size()) {
      text += source->read_rest(largest_document, name);
    } else {
      text.resize(size);
    }
    if (!charset.is_utf8() || valid_utf8_size(text) != text.size()) text = charset.decode(text, name);
  }

  [[noreturn]] static void refuse_size(const std::string& path) {
    fail(ErrorKind::Io, "{} is over 1 GB, which can be read only if all paths start with the same large array", path);
  }

  void read_in_parts(const Document& document) {
    const std::string& path = document.file->path;
    const auto giving = [](std::string text) {
      return [text = std::move(text)](std::string& into) mutable { into.swap(text); };
    };
    ArraySplitter splitter(scans_only_arrays(path) ? std::nullopt : array_keys_, part_size,
                           [&](std::string array, std::int64_t first_line) {
                             submit({document, false}, array_keys_->size(), first_line, giving(std::move(array)));
                           });
    if (!feed(splitter, path, largest_document)) refuse_size(path);
    submit({document}, 0, 1, giving(std::move(splitter.rest())));
  }

  /// Gives up when the splitter holds more than `most_held` bytes.
  bool feed(ArraySplitter& splitter, const std::string& path, std::size_t most_held) const {
    auto source = context().files().read(path);
    const Charset charset = utf8_.take_byte_order_mark(source);
    source = charset.decoding(std::move(source), path);
    std::string block(part_size, '\0');
    while (const std::size_t size = source->read(block)) {
      context().check_stop();
      splitter.feed({block.data(), size});
      if (splitter.held() > most_held) return false;
    }
    return true;
  }

  /// Whether all paths are like `$..name`, and the file is an object with no such value outside its arrays. Such a
  /// value would be the first row even from the file's end, so only a pass through the file can tell.
  bool scans_only_arrays(const std::string& path) {
    const auto is_scan = [](const Path& one) { return one.segments.size() == 1 && one.segments[0].is_deep; };
    // Otherwise values from different arrays may be paired, or the objects around them give rows.
    const bool has_row_per_object = settings_.leaf_to_null && !includes_nulls_;
    if (!has_row_per_object || !std::all_of(paths_.begin(), paths_.end(), is_scan)) return false;
    std::string start(64, '\0');
    context().files().read(path)->fill(start);
    ArraySplitter splitter(std::nullopt, part_size, [](const std::string&, std::int64_t) {});
    if (start.find('[') < start.find('{') || !feed(splitter, path, largest_unsplit_file)) return false;
    try {
      own_->tree.text() = std::move(splitter.rest());
      const std::vector<Finds::OfPath> outside = search(*own_, own_->tree.parse(path), 0).paths;
      return std::none_of(outside.begin(), outside.end(), [](const auto& found) { return found.has_value; });
    } catch (const Error&) {
      return false;  // Reading the whole will give the fault's line.
    }
  }

  /// Has the pool read the text that `fill` gives. The first `skipped` segments of each path lead to that text.
  template <class Fill>
  void submit(Piece piece, std::size_t skipped, std::int64_t first_line, Fill fill) {
    while (tasks_.is_full()) deliver(tasks_.take());
    const bool is_large = piece.is_last && piece.document.file->size > largest_unsplit_file;
    tasks_.submit([=, this, piece = std::move(piece), fill = std::move(fill)]() mutable {
      std::unique_ptr<Workspace> space = borrow();
      try {
        fill(space->tree.text());
        piece.finds = search(*space, space->tree.parse(piece.document.name(), first_line), skipped);
        check(piece.finds, false, piece.document);
        piece.finds.rows = collect(*space);
        piece.values = space->finish(piece.errors);
      } catch (const Error& error) {
        piece.failure = error;
      }
      const std::lock_guard lock(mutex_);
      if (!is_large) idle_.push_back(std::move(space));
      return std::move(piece);
    });
    if (is_large) drain();
  }

  void deliver(Piece piece) {
    if (!is_rejected_) {
      try {
        if (piece.failure) throw Error(*piece.failure);
        total_.add(piece.finds);
        check(total_, piece.is_last, piece.document);
      } catch (const Error& error) {
        reject(piece.document, error);
        is_rejected_ = true;
      }
    }
    if (!is_rejected_) put(piece.document, piece.values, piece.finds.rows, piece.errors);
    if (!piece.is_last) return;
    if (!std::exchange(is_rejected_, false) && total_.rows == 0) add_null_row(total_, piece.document);
    total_ = {};
  }

  std::unique_ptr<Workspace> borrow() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      Workspace& space = *idle_.emplace_back(std::make_unique<Workspace>());
      space.matches.resize(paths_.size());
      for (const auto& [type, parser] : parsers_) space.values.emplace_back(type, parser);
    }
    std::unique_ptr<Workspace> space = std::move(idle_.back());
    idle_.pop_back();
    return space;
  }

  Finds search(Workspace& space, const Node& root, std::size_t skipped) const {
    Finds finds;
    for (std::size_t index = 0; index < paths_.size(); ++index) {
      Matches& found = space.matches[index];
      found.nodes.clear();
      found.made.clear();
      evaluate(std::span(paths_[index].segments).subspan(skipped), root, settings_.leaf_to_null, found);
      const auto is_value = [](const Node* node) { return node->kind != Kind::Null; };
      finds.paths.push_back({found.nodes.size(), std::any_of(found.nodes.begin(), found.nodes.end(), is_value)});
    }
    return finds;
  }

  void check(const Finds& finds, bool is_whole, const Document& document) const {
    std::optional<std::size_t> model;
    for (std::size_t index = 0; index < finds.paths.size(); ++index) {
      const Finds::OfPath& found = finds.paths[index];
      if (is_whole && !found.has_value && !settings_.ignores_missing_paths) {
        fail(ErrorKind::Data, "{}: the path {} finds no value", document.name(), quote(path_texts_[index]));
      }
      if (found.count == 0) continue;
      if (model && found.count != finds.paths[*model].count) {
        fail(ErrorKind::Data, "{}: the path {} finds {} values but {} finds {}, so they cannot be paired into rows",
             document.name(), quote(path_texts_[index]), found.count, quote(path_texts_[*model]),
             finds.paths[*model].count);
      }
      model = index;
    }
  }

  /// Turns the matches into values, and returns the number of rows.
  std::size_t collect(Workspace& space) const {
    std::size_t count = 0;
    for (const Matches& found : space.matches) count = std::max(count, found.nodes.size());
    Selection kept;
    for (std::uint32_t row = 0; row < count; ++row) {
      const auto has_value = [&](const Matches& one) {
        return !one.nodes.empty() && one.nodes[row]->kind != Kind::Null;
      };
      if (includes_nulls_ || std::any_of(space.matches.begin(), space.matches.end(), has_value)) kept.push_back(row);
    }
    for (std::size_t index = 0; index < paths_.size(); ++index) {
      const std::vector<const Node*>& nodes = space.matches[index].nodes;
      for (const std::uint32_t row : kept) space.values[index].append(nodes.empty() ? nullptr : nodes[row]);
    }
    return kept.size();
  }

  /// A document without rows gives one of nulls, unless several were dropped (json-input-deep-scan).
  void add_null_row(const Finds& finds, const Document& document) {
    if (std::any_of(finds.paths.begin(), finds.paths.end(), [](const auto& found) { return found.count > 1; })) return;
    for (FieldValues& field : own_->values) field.append(nullptr);
    add_rows(document, 1);
  }

  const Settings& settings_;
  bool includes_nulls_;
  Charset utf8_;
  std::vector<std::pair<Type, Parser>> parsers_;
  std::vector<std::string> path_texts_;
  std::vector<Path> paths_;
  std::optional<std::vector<std::string>> array_keys_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_;
  std::unique_ptr<Workspace> own_;
  Finds total_;  ///< Of the document being delivered.
  bool is_rejected_ = false;
  bool has_met_prose_ = false;
  OrderedTasks<Piece> tasks_;
};

}

SAMOVAR_STEP("JsonInput", JsonInput);

}
