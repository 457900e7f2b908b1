#include <algorithm>

#include "parsed_field.h"
#include "samovar/expr/search.h"
#include "string_line.h"

namespace samovar {
namespace {

struct Part : ParsedField {
  std::string id;
  bool remove_id = false;

  void declare(Options& options) {
    declare_options(options, true);
    options.add("id", id, "The field takes the first part that starts with this, if the first field has one.", "ID");
    options.add("idrem", remove_id, "Whether that start is left out.", "REMOVE_ID");
  }
};

struct FieldSplitterSettings {
  std::string field;
  VarText delimiter;
  VarText enclosure;
  std::vector<Part> parts;

  void declare(Options& options) {
    options.add("splitfield", field, "The String field to split.", "FIELD_TO_SPLIT");
    options.add("delimiter", delimiter, "The text between parts; without one the whole text is the first part.",
                "DELIMITER");
    options.add("enclosure", enclosure, "A delimiter between two of these does not split.", "ENCLOSURE");
    options.list("fields/field", parts, "The fields that take its place.");
  }
};

class FieldSplitter : public WithSettings<FieldSplitterSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Split fields", .summary = "Splits a String field into several fields."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    if (settings().parts.empty()) fail(ErrorKind::Invalid, "no fields are listed to split into");
    RowMeta output = binding.input();
    source_ = TextField::of_string(output, settings().field, conventions());
    if (!settings().delimiter.empty())
      delimiter_.emplace(context().expand(settings().delimiter), RegexFlags{.literal = true});
    enclosure_ = context().expand(settings().enclosure);
    strips_ = !enclosure_.empty() && conventions().variables.is_on("KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE");
    output.remove(source_->index());
    for (const Part& part : settings().parts) {
      output.insert(source_->index() + parsers_.size(), part.field);
      parsers_.emplace_back(part.field, conventions(), part.rules);
    }
    return output;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    std::vector<ColumnBuilder> parts = split_column(source_->read(input.columns(), errors));
    std::vector<Column> columns = input.columns();
    auto place = columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(source_->index()));
    for (std::size_t part = 0; part < parts.size(); ++part) {
      place = std::next(columns.insert(place, parsers_[part].parse(parts[part].finish(), errors)));
    }
    return {output_layout(), std::move(columns), input.rows()};
  }

 private:
  std::vector<ColumnBuilder> split_column(const Column& texts) {
    std::vector<ColumnBuilder> columns;
    while (columns.size() < parsers_.size()) columns.emplace_back(Type::String, texts.size()).share_buffers(texts);
    const bool by_id = !settings().parts.front().id.empty();
    const auto cells = texts.cells<Text>();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (delimiter_) {
        delimiter_->split(cells[row].view(), pieces_);
      } else {
        pieces_ = {cells[row].view()};
      }
      if (!enclosure_.empty()) join_enclosed();
      if (strips_) strip_enclosures();
      for (std::size_t part = 0; part < columns.size(); ++part) {
        const std::string_view text = by_id ? piece_with_id(settings().parts[part]) : piece_at(part);
        columns[part].cells<Text>()[row] = strips_ ? columns[part].arena().text(text) : Text(text);
        if (text.empty()) columns[part].set_null(row);
      }
    }
    return columns;
  }

  std::string_view piece_at(std::size_t index) const { return index < pieces_.size() ? pieces_[index] : ""; }

  std::string_view piece_with_id(const Part& part) const {
    const auto found =
        std::find_if(pieces_.begin(), pieces_.end(), [&](auto piece) { return piece.starts_with(part.id); });
    return found == pieces_.end() || part.id.empty() ? "" : found->substr(part.remove_id ? part.id.size() : 0);
  }

  /// As in Kettle, a piece with more than two enclosures ends its part. An enclosure that is never closed runs to the
  /// end of the text, which Kettle would drop.
  void join_enclosed() {
    std::size_t kept = 0;
    bool open = false;
    for (const std::string_view piece : pieces_) {
      const char* start = open ? pieces_[--kept].data() : piece.data();
      pieces_[kept++] = {start, piece.data() + piece.size()};
      std::size_t count = 0;
      for (auto at = piece.find(enclosure_); at != std::string_view::npos;
           at = piece.find(enclosure_, at + enclosure_.size())) {
        ++count;
      }
      open = count <= 2 && open != (count == 1);
    }
    pieces_.resize(kept);
  }

  /// Removes the first and the last enclosure of each piece that has two.
  void strip_enclosures() {
    stripped_.resize(pieces_.size());
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      const std::size_t first = pieces_[index].find(enclosure_);
      const std::size_t last = pieces_[index].rfind(enclosure_);
      if (first == std::string_view::npos || last < first + enclosure_.size()) continue;
      pieces_[index] =
          stripped_[index].assign(pieces_[index]).erase(last, enclosure_.size()).erase(first, enclosure_.size());
    }
  }

  std::optional<TextField> source_;
  std::optional<TextSearch> delimiter_;
  std::string enclosure_;
  bool strips_ = false;
  std::vector<Parser> parsers_;
  std::vector<std::string_view> pieces_;  ///< Of the row at hand.
  std::vector<std::string> stripped_;
};

}
}

SAMOVAR_STEP("FieldSplitter", samovar::FieldSplitter);
