#include "samovar/builder.h"

namespace samovar {

const OptionWriter& OptionWriter::set(OptionTexts options) const {
  for (const auto& [path, text] : options) xml_.set_text(path, text);
  return *this;
}

const OptionWriter& OptionWriter::add(std::string_view list, OptionTexts item) const {
  OptionWriter(xml_.append_child(list)).set(item);
  return *this;
}

TransBuilder::TransBuilder(std::string_view name) : document_(XmlDocument::parse("<transformation/>", {})) {
  document_.root().set_text("info/name", name);
}

void TransBuilder::parameter(std::string_view name, std::string_view default_value) {
  OptionWriter(document_.root()).add("info/parameters/parameter", {{"name", name}, {"default_value", default_value}});
}

OptionWriter TransBuilder::step(std::string_view name, std::string_view type, OptionTexts options) {
  return OptionWriter(document_.root().append_child("step"))
      .set({{"name", name}, {"type", type}, {"GUI/draw", "Y"}})
      .set(options);
}

void TransBuilder::hops(std::initializer_list<std::string_view> steps) {
  for (const auto* from = steps.begin(); steps.end() - from > 1; ++from) {
    OptionWriter(document_.root()).add("order/hop", {{"from", from[0]}, {"to", from[1]}, {"enabled", "Y"}});
  }
}

void TransBuilder::error_hop(std::string_view from, std::string_view to, OptionTexts options) {
  hops({from, to});
  OptionWriter(document_.root().append_child("step_error_handling/error"))
      .set({{"source_step", from}, {"target_step", to}, {"is_enabled", "Y"}})
      .set(options);
}

TransMeta TransBuilder::build() const { return TransMeta(document_.clone()); }

JobBuilder::JobBuilder(std::string_view name) : document_(XmlDocument::parse("<job/>", {})) {
  document_.root().set_text("name", name);
  entry("START", "SPECIAL", {{"start", "Y"}});
}

void JobBuilder::parameter(std::string_view name, std::string_view default_value) {
  OptionWriter(document_.root()).add("parameters/parameter", {{"name", name}, {"default_value", default_value}});
}

OptionWriter JobBuilder::entry(std::string_view name, std::string_view type, OptionTexts options) {
  return OptionWriter(document_.root().append_child("entries/entry"))
      .set({{"name", name}, {"type", type}, {"draw", "Y"}})
      .set(options);
}

void JobBuilder::hop(std::string_view from, std::string_view to, JobHop::When when) {
  const bool always = when == JobHop::When::Always || from == "START";
  OptionWriter(document_.root())
      .add("hops/hop", {{"from", from},
                        {"to", to},
                        {"enabled", "Y"},
                        {"evaluation", when == JobHop::When::Failure ? "N" : "Y"},
                        {"unconditional", always ? "Y" : "N"}});
}

JobMeta JobBuilder::build() const { return JobMeta(document_.clone()); }

}
