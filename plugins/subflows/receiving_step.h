#pragma once

#include "links.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/step.h"

namespace samovar::subflows {

/// A step that passes on the rows of its own hops and those that the embedding step gives it. Its settings have
/// `fields`, which describe the output while there are no such rows.
template <class StepSettings>
class ReceivingStep : public WithSettings<StepSettings> {
 public:
  using WithSettings<StepSettings>::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    if (!link().inputs.empty()) return std::nullopt;
    return this->context().has_input() ? binding.input() : declared_fields(this->settings().fields);
  }

  void run(Streams& streams) override {
    std::vector<Input*> inputs = this->context().copy() == 0 ? link().inputs : std::vector<Input*>();
    for (Input* input : inputs) this->context().flow().adopt(*input);
    if (this->context().has_input()) inputs.push_back(&streams);
    for (Input* input : inputs) pass_on(*input, streams);
    streams.announce(make_layout(declared_fields(this->settings().fields)));
  }

 protected:
  InputLink& link() const { return input_link(this->context().execution(), this->context().name()); }
  /// Renames `fields`, and returns the ones to pass on, in their new order.
  virtual std::vector<std::size_t> select(RowMeta& fields) const = 0;

 private:
  void pass_on(Input& input, Output& output) const {
    RowMeta fields = *input.layout();
    std::vector<std::size_t> order;
    try {
      order = select(fields);
    } catch (const Error&) {
      if (input.take()) throw;  // a stale name matters only if a row comes
      return;
    }
    std::vector<ValueMeta> selected;
    selected.reserve(order.size());
    for (const std::size_t index : order) selected.push_back(fields[index]);
    const Layout layout = make_layout(RowMeta(std::move(selected)));
    if (!layout->empty()) output.announce(layout);
    while (const std::optional<Batch> batch = input.take()) {
      std::vector<Column> columns;
      columns.reserve(order.size());
      for (const std::size_t index : order) columns.push_back(batch->column(index));
      output.put({layout, std::move(columns), batch->rows()});
    }
  }
};

}
