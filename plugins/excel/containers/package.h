#pragma once

#include <map>

#include "cell.h"
#include "containers/xml_parts.h"

namespace samovar::excel {

/// The parts of an xlsx workbook and the relationships between them. Parts that are loaded may be changed.
class Package {
 public:
  /// Without an archive it starts with the parts of `blank`.
  explicit Package(std::unique_ptr<ZipReader> zip, std::map<std::string, std::string> blank = {});

  const std::string& workbook_part() const { return workbook_part_; }
  Node workbook() { return root(workbook_part_); }
  std::vector<Node> sheets();
  DaySerials serials();

  bool has(const std::string& part) const;
  std::uint64_t size(const std::string& part) const;
  std::unique_ptr<ByteSource> open(const std::string& part) const;
  Node root(const std::string& part);

  static std::string relationships_part(const std::string& part);
  /// Those of `part`, or none.
  Node relationships(const std::string& part);
  /// The part that `source` refers to by an id, or by a type that ends in `key`. Empty if there is none.
  std::string related(const std::string& source, std::string_view key);
  std::string sheet_part(Node sheet) { return related(workbook_part_, attribute(sheet, "id").value()); }

  void put(const std::string& part, std::string text);
  void remove(const std::string& part);
  /// Writes all parts but those that are `done`, whose names are in small letters.
  void write(ZipWriter& zip, std::vector<std::string> done) const;

 private:
  std::unique_ptr<ZipReader> zip_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, pugi::xml_document> documents_;
  std::vector<std::string> removed_;
  std::string workbook_part_;
};

/// The number of a row or a cell, which may leave it to follow from the one before. Throws if it is out of order.
int row_index(Node row, int previous);
int column_index(Node cell, int previous);

}
