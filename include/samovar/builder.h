#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include "samovar/job_meta.h"
#include "samovar/trans_meta.h"

/// Builds flows in code. Options go by their paths in the step and entry reference, and values stay text: nothing needs
/// escaping.
namespace SAMOVAR_API samovar {

using OptionTexts = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// The options of a step or entry, valid while its builder lives.
class OptionWriter {
 public:
  explicit OptionWriter(XmlNode xml) : xml_(xml) {}

  const OptionWriter& set(OptionTexts options) const;
  /// Adds an item to a list: `add("fields/field", {{"name", "id"}, {"type", "Integer"}})`.
  const OptionWriter& add(std::string_view list, OptionTexts item) const;

 private:
  XmlNode xml_;
};

class TransBuilder {
 public:
  explicit TransBuilder(std::string_view name);

  void parameter(std::string_view name, std::string_view default_value = {});
  OptionWriter step(std::string_view name, std::string_view type, OptionTexts options = {});
  /// A hop from each step to the next.
  void hops(std::initializer_list<std::string_view> steps);
  /// `options` are those of Kettle's <error>, such as descriptions_valuename and max_errors.
  void error_hop(std::string_view from, std::string_view to, OptionTexts options = {});

  /// Throws as loading a file does. The builder may be changed and used again.
  TransMeta build() const;

 private:
  XmlDocument document_;
};

class JobBuilder {
 public:
  /// The job has its entry START already.
  explicit JobBuilder(std::string_view name);

  void parameter(std::string_view name, std::string_view default_value = {});
  OptionWriter entry(std::string_view name, std::string_view type, OptionTexts options = {});
  /// A hop from START is always followed.
  void hop(std::string_view from, std::string_view to, JobHop::When when = JobHop::When::Success);

  JobMeta build() const;

 private:
  XmlDocument document_;
};

}
