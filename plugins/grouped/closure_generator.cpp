#include "columns.h"
#include "samovar/sdk/key_table.h"
#include "samovar/sdk/step.h"

namespace samovar::grouped {
namespace {

struct ClosureSettings {
  std::string parent_field;
  std::string child_field;
  std::string distance_field;
  bool zero_is_root = false;

  void declare(Options& options) {
    options.add("parent_id_field", parent_field, "The field with the parent's id.");
    options.add("child_id_field", child_field, "The field with the child's id.");
    options.add("distance_field", distance_field, "The new field for the number of levels between them.");
    options.add("is_root_zero", zero_is_root, "An Integer parent of 0, like null, marks a root.");
  }
};

class ClosureGenerator final : public WithSettings<ClosureSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Closure generator",
                                     .summary = "Pairs each child with itself and with all its ancestors.",
                                     .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    pair_ = input.indexes_of({settings().parent_field, settings().child_field});
    RowMeta output = fields_at(input, pair_);
    output.add(plain_field(settings().distance_field, Type::Integer, conventions(), 10, 0));
    return output;
  }

  void run(Streams& streams) override {
    const Batch pairs = read_all(streams, pair_);
    const RowMeta& fields = pairs.fields();
    const std::vector<ValueMeta> rules{{.type = fields[0].type}};
    const KeyEncoder child_keys(fields, {1}, rules, conventions());

    KeyTable children;
    const Selection ids = children.insert(child_keys.encode(pairs).cells<Text>());
    Selection row_of(children.size());
    for (std::uint32_t row = 0; row < ids.size(); ++row) row_of[ids[row]] = row;
    const Selection parent_ids =
        children.find(KeyEncoder(fields, {0}, rules, conventions()).encode(pairs).cells<Text>());

    // Row r's parent is at r, and the child itself, as its own ancestor, after all of those.
    const Column ancestors = concat(
        std::vector{pairs.column(0), converted(Converter(fields[1], fields[0].type, conventions()), pairs.column(1))});
    Selection line;
    for (const std::uint32_t child : row_of) {
      line.assign(1, static_cast<std::uint32_t>(pairs.rows() + child));
      for (std::uint32_t row = child; row != no_row && !is_root(pairs.column(0), row);) {
        if (line.size() > deepest) {
          fail(ErrorKind::Data, "{} has more than {} levels of ancestors, or is part of a cycle",
               child_keys.describe(pairs, child), deepest);
        }
        line.push_back(row);
        row = parent_ids[row] == no_row ? no_row : row_of[parent_ids[row]];
      }
      add(child, line);
      if (children_.size() >= context().batch_rows()) write(ancestors, pairs.column(1), streams);
    }
    write(ancestors, pairs.column(1), streams);
  }

 private:
  static constexpr std::size_t deepest = 49;  ///< As in Kettle.

  bool is_root(const Column& parents, std::size_t row) const {
    return parents.is_null(row) ||
           (settings().zero_is_root && parents.type() == Type::Integer && parents.cells<std::int64_t>()[row] == 0);
  }

  /// The root comes first, as it does in Kettle when ids grow downwards.
  void add(std::uint32_t child, const Selection& line) {
    for (std::size_t distance = line.size(); distance-- > 0;) {
      ancestors_.push_back(line[distance]);
      children_.push_back(child);
      distances_.append_cell(static_cast<std::int64_t>(distance));
    }
  }

  void write(const Column& ancestors, const Column& children, Output& output) {
    output.put(Batch(output_layout(), {gather(ancestors, ancestors_), gather(children, children_), distances_.finish()},
                     children_.size()));
    ancestors_.clear();
    children_.clear();
  }

  Indexes pair_;
  Selection ancestors_;
  Selection children_;
  ColumnBuilder distances_{Type::Integer};
};

}

SAMOVAR_STEP("ClosureGenerator", ClosureGenerator);

}
