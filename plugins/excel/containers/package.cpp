#include "containers/package.h"

#include <algorithm>
#include <filesystem>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::excel {

Package::Package(std::unique_ptr<ZipReader> zip, std::map<std::string, std::string> blank)
    : zip_(std::move(zip)), texts_(std::move(blank)) {
  workbook_part_ = related("", "/officeDocument");
  if (workbook_part_.ends_with(".bin")) fail(ErrorKind::Unsupported, "binary workbooks (xlsb) are not supported");
  if (workbook_part_.empty() || local_name(workbook().name()) != "workbook") {
    fail(ErrorKind::Io, "the file is a zip archive, but not a workbook");
  }
}

std::vector<Node> Package::sheets() {
  std::vector<Node> sheets;
  for (const Node sheet : child(workbook(), "sheets")) {
    if (sheet.type() == pugi::node_element) sheets.push_back(sheet);
  }
  return sheets;
}

DaySerials Package::serials() { return {child(workbook(), "workbookPr").attribute("date1904").as_bool()}; }

bool Package::has(const std::string& part) const {
  return texts_.contains(part) || (zip_ && zip_->has(part) && std::count(removed_.begin(), removed_.end(), part) == 0);
}

std::uint64_t Package::size(const std::string& part) const {
  return texts_.contains(part) ? texts_.at(part).size() : zip_->size(part);
}

std::unique_ptr<ByteSource> Package::open(const std::string& part) const {
  return texts_.contains(part) ? memory_source(texts_.at(part)) : zip_->open(part);
}

Node Package::root(const std::string& part) {
  const auto [place, is_new] = documents_.try_emplace(part);
  if (is_new && texts_.contains(part)) {
    parse_xml(texts_.at(part), part, place->second);
  } else if (is_new) {
    load_part(*zip_, part, place->second);
  }
  return place->second.document_element();
}

std::string Package::relationships_part(const std::string& part) {
  const std::size_t name = part.rfind('/') + 1;
  return part.substr(0, name) + "_rels/" + part.substr(name) + ".rels";
}

Node Package::relationships(const std::string& part) {
  const std::string list = relationships_part(part);
  return has(list) ? root(list) : Node();
}

std::string Package::related(const std::string& source, std::string_view key) {
  for (const Node link : relationships(source)) {
    const std::string_view type = link.attribute("Type").value();
    if (key.empty() || !(key.starts_with('/') ? type.ends_with(key) : link.attribute("Id").value() == key)) continue;
    const auto target = std::filesystem::path("/" + source).parent_path() / link.attribute("Target").value();
    return target.lexically_normal().string().substr(1);
  }
  return {};
}

void Package::put(const std::string& part, std::string text) {
  documents_.erase(part);
  texts_[part] = std::move(text);
}

void Package::remove(const std::string& part) {
  documents_.erase(part);
  texts_.erase(part);
  removed_.push_back(part);
}

void Package::write(ZipWriter& zip, std::vector<std::string> done) const {
  const auto begins = [&](const std::string& part) {
    if (std::find(done.begin(), done.end(), lower_ascii(part)) != done.end()) return false;
    done.push_back(lower_ascii(part));
    zip.add(part);
    return true;
  };
  for (const auto& [part, document] : documents_) {
    std::string text = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
    append_xml(text, document.document_element());
    if (begins(part)) zip.write(text);
  }
  for (const auto& [part, text] : texts_) {
    if (begins(part)) zip.write(text);
  }
  for (const std::string& part : removed_) done.push_back(lower_ascii(part));
  for (const std::string& part : zip_ ? zip_->names() : std::vector<std::string>()) {
    if (!part.ends_with('/') && begins(part)) copy_bytes(*zip_->open(part), zip);
  }
}

int row_index(Node row, int previous) {
  const int number = row.attribute("r").as_int(previous + 2);
  if (number <= previous + 1 || number > max_rows) {
    fail(ErrorKind::Io, "the sheet is damaged: row {} follows row {}", number, previous + 1);
  }
  return number - 1;
}

int column_index(Node cell, int previous) {
  const std::string_view name = cell.attribute("r").value();
  if (name.empty() && previous + 1 < max_columns) return previous + 1;
  const std::optional<Place> place = parse_place(name);
  if (!place) fail(ErrorKind::Io, "the sheet is damaged: {} is not the name of a cell", quote(name));
  return place->column;
}

}
