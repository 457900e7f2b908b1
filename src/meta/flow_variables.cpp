#include "meta/flow_variables.h"

#include <algorithm>
#include <array>

#include "samovar/error.h"
#include "samovar/sdk/files.h"

namespace samovar {
namespace {

/// What Kettle shows for variables that do not apply (variables-internal), and the version whose results are kept.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> placeholders{{
    {"Internal.Kettle.Version", "9.5.0.0"},
    {"Internal.Kettle.Build.Version", "Samovar " SAMOVAR_VERSION},
    {"Internal.Kettle.Build.Date", ""},
    {"Internal.Job.Name", "Parent Job Name"},
    {"Internal.Job.Filename.Name", "Parent Job Filename"},
    {"Internal.Job.Filename.Directory", "Parent Job File Directory"},
    {"Internal.Job.Repository.Directory", "Parent Job Repository Directory"},
    {"Internal.Step.Partition.ID", "partition-id"},
    {"Internal.Step.Partition.Number", "0"},
    {"Internal.Slave.Transformation.Number", "0"},
    {"Internal.Slave.Server.Name", "slave-trans-name"},
    {"Internal.Cluster.Size", "1"},
    {"Internal.Step.Unique.Number", "0"},
    {"Internal.Step.Unique.Count", "1"},
}};

}

std::vector<Parameter> read_parameters(const std::vector<XmlNode>& elements) {
  std::vector<Parameter> parameters;
  for (const XmlNode& xml : elements) {
    if (xml.text("name").empty()) continue;
    parameters.push_back(
        {std::string(xml.text("name")), std::string(xml.text("default_value")), std::string(xml.text("description"))});
  }
  return parameters;
}

bool ParameterValues::set(const std::string& name, const std::string& value) {
  const auto is_named = [&](const Parameter& parameter) { return parameter.name == name; };
  if (std::none_of(declared_.begin(), declared_.end(), is_named)) return false;
  values_[name] = value;
  return true;
}

void ParameterValues::activate(Variables& variables) const {
  for (const Parameter& parameter : declared_) {
    const auto given = values_.find(parameter.name);
    const bool has_value = given != values_.end() && !given->second.empty();
    variables.set(parameter.name, has_value ? given->second : parameter.default_value);
  }
}

void set_internal_variables(Variables& variables, std::string_view kind, const std::string& name,
                            const FlowSource& source) {
  for (const auto& [variable, text] : placeholders) {
    if (!variables.find(variable)) variables.set(variable, text);
  }
  const bool in_repository = !source.repository_directory.empty();
  const bool in_file = !in_repository && !source.file.empty();
  const std::string directory = in_file ? file_address(parent_folder(source.file)) : source.repository_directory;
  const std::string prefix = fmt::format("Internal.{}.", kind);
  variables.set(prefix + "Name", name);
  variables.set(prefix + "Filename.Name", in_file ? short_name(source.file) : "");
  variables.set(prefix + "Filename.Directory", directory);
  variables.set(prefix + "Repository.Directory", directory);
  if (!directory.empty()) variables.set("Internal.Entry.Current.Directory", directory);
}

}
