#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samovar/flow_meta.h"

namespace SAMOVAR_API samovar {

/// An enabled hop out of a job entry.
struct JobHop {
  enum class When { Always, Success, Failure };
  std::size_t to;  ///< In JobMeta::entries().
  When when;
};

/// An entry as it is drawn. Copies of one entry share its name, type and options.
struct EntryMeta {
  std::string name;
  std::string type;
  int copy = 0;
  bool parallel = false;  ///< The entries that follow it start at the same time.
  bool runs = false;      ///< Enabled hops lead to it from the start.
  XmlNode xml;            ///< The <entry> element that holds the type's options.
  XmlNode drawing;        ///< This copy's own <entry> element.
  std::vector<JobHop> hops;
};

/// A loaded .kjb: immutable, cheap to copy, and good for any number of runs. Loading needs no plugin.
class JobMeta {
 public:
  /// Each throws an Invalid error for malformed XML or a hop to a missing entry.
  static JobMeta from_file(const std::string& path);
  static JobMeta from_string(std::string_view xml, FlowSource source = {});
  explicit JobMeta(XmlDocument document, FlowSource source = {});

  const FlowMeta& flow() const;
  const std::vector<EntryMeta>& entries() const;
  /// The entry named START, in any case.
  std::optional<std::size_t> start() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}
