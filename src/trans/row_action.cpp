#include "samovar/sdk/row_action.h"

namespace samovar {

RowText::RowText(const RowMeta& input, const std::string& name, const Conventions& conventions)
    : name_(name), index_(input.index_of(name)), formatter_(std::in_place, input[index_], conventions) {}

std::string RowText::bytes(const Row& row) const {
  return formatter_ && row[index_].type() == Type::Binary ? row[index_].text() : (*this)(row);
}

FileInfo RowText::file(const Row& row, const Files& files) const {
  const std::string name = (*this)(row);
  if (name.empty()) fail(ErrorKind::Data, "the field {} holds no file name", quote(name_));
  return files.info(files.resolve(name));
}

FileInfo RowText::existing_file(const Row& row, const Files& files) const {
  FileInfo found = file(row, files);
  if (!found.exists()) fail(ErrorKind::Io, "the file {} does not exist", found.path);
  if (found.is_folder()) fail(ErrorKind::Io, "{} is a folder, not a file", found.path);
  return found;
}

void RowActionStep::run(Streams& streams) {
  for (bool is_first = true; const auto batch = streams.take(); is_first = false) {
    if (is_first) before_first_row();
    for (std::size_t index = 0; index < batch->rows(); ++index) {
      context().check_stop();
      Row row = batch->row(index);
      try {
        if (!act(row)) continue;
      } catch (const Error& error) {
        if (!context().has_error_hop() || error.kind() == ErrorKind::Unsupported) throw;
        streams.reject(*batch, {index, blamed_field(), error.cause()});
        continue;
      }
      streams.put_row(row);
    }
  }
}

}
