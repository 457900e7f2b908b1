#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samovar/flow_meta.h"

namespace SAMOVAR_API samovar {

/// A step's error hop. Every text may hold variables.
struct ErrorHandling {
  std::string target;
  std::string count_field, description_field, fields_field, codes_field;
  std::string max_errors, max_percent, min_percent_rows;
};

struct Partitioning {
  enum class Method { None, Mod, Mirror, Other };
  Method method = Method::None;
  std::string schema;
  std::string field;
};

struct StepMeta {
  std::string name;
  std::string type;
  std::string copies;  ///< May hold variables.
  bool distributes = true;
  bool runs = false;  ///< On an enabled hop, or drawn and on no hop.
  Partitioning partitioning;
  std::optional<ErrorHandling> error_handling;
  XmlNode xml;  ///< The <step> element, which holds the type's options.
};

/// An enabled hop, between indexes of TransMeta::steps().
struct Hop {
  std::size_t from;
  std::size_t to;
};

/// A loaded .ktr: immutable, cheap to copy, and good for any number of runs. Loading needs no plugin.
class TransMeta {
 public:
  /// Each throws an Invalid error for malformed XML, repeated step names, a hop to a missing step or a cycle.
  static TransMeta from_file(const std::string& path);
  static TransMeta from_string(std::string_view xml, FlowSource source = {});
  explicit TransMeta(XmlDocument document, FlowSource source = {});

  const FlowMeta& flow() const;
  const std::string& name() const;
  const FlowSource& source() const;
  const std::vector<Parameter>& parameters() const;
  const std::vector<StepMeta>& steps() const;
  /// In the file's order, which is the order of distribution.
  const std::vector<Hop>& hops() const;
  /// An exact match, else one ignoring case.
  std::optional<std::size_t> find_step(std::string_view name) const;
  const XmlDocument& document() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}
