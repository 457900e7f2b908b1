#include "injection.h"

#include <algorithm>
#include <array>

#include "samovar/sdk/plain_text.h"
#include "samovar/sdk/strings.h"

namespace samovar::subflows {
namespace {

/// Old spellings of the tag are emptied, so that none shows through an empty value.
void set_option(XmlNode holder, std::string_view path, std::string_view text) {
  const std::vector<std::string_view> spellings = split(path, '|');
  for (const std::string_view spelling : spellings) {
    if (holder.child(spelling)) holder.set_text(spelling, "");
  }
  holder.set_text(spellings.front(), text);
}

/// The spelling that the step uses, else the first.
std::string_view spelling_in_use(XmlNode step, std::string_view path) {
  const std::vector<std::string_view> spellings = split(path, '|');
  const auto used = std::find_if(spellings.begin(), spellings.end(),
                                 [&](std::string_view spelling) { return static_cast<bool>(step.child(spelling)); });
  return used != spellings.end() ? *used : spellings.front();
}

bool has_older_interface(std::string_view type) {
  constexpr std::array older{"AccessInput",  "ConcatFields",     "CsvInput",     "DataGrid",
                             "Denormaliser", "FixedInput",       "GroupBy",      "Janino",
                             "JsonOutput",   "OldTextFileInput", "PGBulkLoader", "ParallelGzipCsvInput",
                             "getXMLData"};
  return std::find(older.begin(), older.end(), type) != older.end();
}

}

InjectedOption::InjectedOption(const StepType& type, std::string_view key, const StepMeta& step)
    : is_older_(has_older_interface(step.type)) {
  std::vector<OptionInfo> described;
  Options options(described);
  type.declare(options);
  std::vector<std::string> keys;
  const auto has_key = [&](const OptionInfo& option) {
    if (option.injection_key.empty()) return false;
    const std::vector<std::string_view> spellings = split(option.injection_key, '|');
    keys.emplace_back(spellings.front());
    if (std::find(spellings.begin(), spellings.end(), key) == spellings.end()) return false;
    option_ = option;
    return true;
  };
  std::string first_list;
  for (const OptionInfo& option : described) {
    if (has_key(option)) return;
    list_ = option;
    if (std::any_of(option.items.begin(), option.items.end(), has_key)) return;
    for (const OptionInfo& inner : option.items) {
      if (std::none_of(inner.items.begin(), inner.items.end(), has_key)) continue;
      option_.path = inner.path;
      width_path_ = first_list;
      return;
    }
    if (first_list.empty() && !option.items.empty()) first_list = option.path;
    list_ = {};
  }
  fail(ErrorKind::Unsupported, "the template's step {} does not support the injection key {}; it has {}",
       quote(step.name), quote(key), keys.empty() ? "none" : join(keys, ", "));
}

std::pair<std::vector<XmlNode>, std::string> InjectedOption::holders(XmlNode step, std::size_t wanted) const {
  if (!is_in_list()) return {{step}, option_.path};
  std::string path(spelling_in_use(step, list_.path));
  const bool is_parallel = list_.kind != "list";
  if (is_parallel) path += "/" + std::string(spelling_in_use(step.child(path), option_.path));
  std::vector<XmlNode> items = step.children(path);
  while (items.size() < wanted) items.push_back(step.append_child(path));
  return {std::move(items), is_parallel ? "" : option_.path};
}

std::vector<std::optional<std::string>> InjectedOption::texts_of(const std::vector<Batch>& rows, std::string_view field,
                                                                 const Conventions& conventions) const {
  std::vector<std::optional<std::string>> texts;
  for (const Batch& batch : rows) {
    const std::size_t index = batch.fields().index_of(field);
    ValueMeta from = batch.fields()[index];
    Column values = is_in_list() ? batch.column(index) : batch.column(index).slice(0, 1);
    const bool wants_number = option_.kind == "integer" || option_.kind == "type";
    if (option_.kind == "flag" || (wants_number && from.type != Type::String)) {
      const Type type = wants_number ? Type::Integer : Type::Boolean;
      RowErrors errors;
      values = Converter(from, type, conventions).convert(values, errors);
      if (!errors.empty()) throw Error(ErrorKind::Data, errors.first_per_row().front().message);
      from = {.type = type, .mask = wants_number ? "0" : ""};
    }
    const Column formatted = PlainFormatter(from, conventions, is_older_).format(values);
    for (std::size_t row = 0; row < values.size(); ++row) {
      texts.emplace_back();
      if (is_older_ || !values.is_null(row)) texts.back() = formatted.cells<Text>()[row].view();
    }
    if (!is_in_list()) break;
  }
  return texts;
}

void InjectedOption::set_from(XmlNode step, const std::vector<Batch>& rows, std::string_view field,
                              const Conventions& conventions) const {
  const auto texts = texts_of(rows, field, conventions);
  if (is_in_grid()) return fill_grid(step, texts);
  const auto [items, path] = holders(step, texts.size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    if (texts[index]) set_option(items[index], path, *texts[index]);
  }
}

void InjectedOption::fill_grid(XmlNode step, const std::vector<std::optional<std::string>>& texts) const {
  const std::size_t width = std::max<std::size_t>(step.children(width_path_).size(), 1);
  if (texts.size() % width != 0) fail(ErrorKind::Data, "{} values do not fill lines of {} fields", texts.size(), width);
  XmlNode line;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    if (index % width == 0) line = step.append_child(list_.path);
    line.append_child(option_.path).set_text("", texts[index].value_or(""));
  }
}

void InjectedOption::clear_list(XmlNode step) const {
  if (is_older_ && list_.kind == "list") step.remove_children(spelling_in_use(step, list_.path));
}

void InjectedOption::set_constant(XmlNode step, std::string_view text) const {
  if (text.empty() && !is_older_) return;
  if (is_in_grid()) return fill_grid(step, {std::string(text)});
  const auto [items, path] = holders(step, 1);
  for (const XmlNode& item : items) set_option(item, path, option_.kind == "flag" && text == "1" ? "Y" : text);
}

}
