#include "file_steps.h"

#include "samovar/sdk/field_options.h"

namespace samovar {

void FileChoice::declare(Options& options, std::string_view flag_tag, std::string_view field_tag) {
  declare_file_list(options, listed);
  options.add(flag_tag, is_in_field, "Whether the incoming rows give the names, in place of the list.");
  options.add(field_tag, field, "The field that holds those names.");
}

FileList& ChosenFiles::list() {
  if (!list_) list_ = choice_.is_in_field ? FileList() : list_files(choice_.listed, context_);
  return *list_;
}

RowMeta ChosenFiles::bind(const Binding& binding) {
  if (!choice_.is_in_field) return {};
  name_ = {binding.input(), context_.variables().expand(choice_.field), context_.conventions()};
  return binding.input();
}

void ChosenFiles::visit(Input& input, const Visit& visit) {
  this->visit(input, visit, [&](const Row& row, const std::string& /*name*/) {
    return FileList{{name_.file(row, context_.files())}, {}};
  });
}

void ChosenFiles::visit(Input& input, const Visit& visit,
                        const std::function<FileList(const Row&, std::string name)>& find) {
  const auto visit_all = [&](const Row& row, const FileList& found) {
    for (const FileInfo& file : found.files) {
      context_.check_stop();
      if (!visit(row, file)) return false;
    }
    return true;
  };
  if (!choice_.is_in_field) {
    visit_all({}, list());
    return;
  }
  while (const auto batch = input.take()) {
    for (std::size_t index = 0; index < batch->rows(); ++index) {
      const Row row = batch->row(index);
      if (!visit_all(row, find(row, name_(row)))) return;
    }
  }
}

void ExtraField::declare(Options& options, std::string_view flag_tag, std::string_view name_tag,
                         std::string_view content) {
  options.add(flag_tag, is_wanted, fmt::format("Whether the rows get a field for {}.", content));
  options.add(name_tag, name, fmt::format("The field for {}.", content));
}

void ReadField::declare(Options& options) {
  declare_field(options, meta);
  options.add("trim_type", meta.trim, "Which ends of the text lose their white space.");
  options.add("repeat", repeats, "Whether an empty value is replaced by that of the row before.");
}

void append(Row& row, const Row& more) { row.insert(row.end(), more.begin(), more.end()); }

}
