#pragma once

#include <map>
#include <string>

#include "samovar/trans_meta.h"
#include "samovar/variables.h"

/// What transformations and jobs have in common: their parameters and their Internal.* variables.
namespace samovar {

std::vector<Parameter> read_parameters(const std::vector<XmlNode>& elements);

/// The values that a run's caller gave for a flow's parameters.
class ParameterValues {
 public:
  /// `declared` outlives this.
  explicit ParameterValues(const std::vector<Parameter>& declared) : declared_(declared) {}

  /// False if there is no such parameter.
  bool set(const std::string& name, const std::string& value);
  /// Makes each parameter a variable: its value if that is not empty, else its default.
  void activate(Variables& variables) const;

 private:
  const std::vector<Parameter>& declared_;
  std::map<std::string, std::string> values_;
};

/// `kind` is "Transformation" or "Job".
void set_internal_variables(Variables& variables, std::string_view kind, const std::string& name,
                            const FlowSource& source);

}
