#pragma once

#include <string>
#include <vector>

#include "samovar/batch.h"
#include "samovar/sdk/conventions.h"
#include "samovar/sdk/step.h"
#include "samovar/trans_meta.h"

namespace samovar::subflows {

/// The option of a step type that an injection key names. It changes the XML of such a step.
class InjectedOption {
 public:
  /// Throws an Unsupported error that lists the type's keys if it has no such one.
  InjectedOption(const StepType& type, std::string_view key, const StepMeta& step);

  /// A single option takes the first row. A list grows to have an item for each; further items stay as they are,
  /// and so does an option whose value is null.
  void set_from(XmlNode step, const std::vector<Batch>& rows, std::string_view field,
                const Conventions& conventions) const;
  /// In a list, it sets every item, and makes one if there is none.
  void set_constant(XmlNode step, std::string_view text) const;

  /// Removes the items of the option's list, if it is in one that rows replace.
  void clear_list(XmlNode step) const;
  /// Its rows are dealt out over lines as wide as the step's first list, so it must be set after that.
  bool is_in_grid() const { return !width_path_.empty(); }

 private:
  void fill_grid(XmlNode step, const std::vector<std::optional<std::string>>& texts) const;
  bool is_in_list() const { return !list_.path.empty(); }
  std::vector<std::optional<std::string>> texts_of(const std::vector<Batch>& rows, std::string_view field,
                                                   const Conventions& conventions) const;
  /// The elements that hold the option, at least `wanted` of them, and its path in each.
  std::pair<std::vector<XmlNode>, std::string> holders(XmlNode step, std::size_t wanted) const;

  /// Kettle's older interface, under which rows replace a list, null empties an option, and masks count.
  bool is_older_;
  OptionInfo list_;
  OptionInfo option_;
  std::string width_path_;
};

}
