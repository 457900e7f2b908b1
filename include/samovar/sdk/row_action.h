#pragma once

#include <optional>
#include <string>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/step.h"

/// For steps that ask something of the outside world for each row.
namespace SAMOVAR_API samovar {

/// An input field of any type, read as text. Null gives the empty text, and so does a field that was never bound.
class RowText {
 public:
  RowText() = default;
  RowText(const RowMeta& input, const std::string& name, const Conventions& conventions);

  std::string operator()(const Row& row) const { return formatter_ ? formatter_->format(row[index_]) : ""; }
  /// The same, but the bytes of a Binary as they are.
  std::string bytes(const Row& row) const;
  explicit operator bool() const { return formatter_.has_value(); }
  /// What the text names. Throws a Data error if it is empty.
  FileInfo file(const Row& row, const Files& files) const;
  /// The same, and it must be an existing file.
  FileInfo existing_file(const Row& row, const Files& files) const;

 private:
  std::string name_;
  std::size_t index_ = 0;
  std::optional<Formatter> formatter_;
};

/// A step that acts on each row, and sends the row down the error hop if the outside world refuses.
class RowActionStep : public Step {
 public:
  using Step::Step;
  void run(Streams& streams) override;

 protected:
  /// What it throws fails the run, even if there is an error hop.
  virtual void before_first_row() {}
  /// May add values to the row. Returns whether the row goes on.
  virtual bool act(Row& row) = 0;
  /// The field that the error hop names.
  virtual std::string blamed_field() const { return {}; }
};

}
