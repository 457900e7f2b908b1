#pragma once

#include <optional>
#include <string>
#include <vector>

#include "samovar/sdk/file_list.h"
#include "samovar/sdk/repeating.h"
#include "samovar/sdk/step.h"

/// The frame of the readers that pick fields out of documents by path: JSON, XML and YAML.
namespace SAMOVAR_API samovar {

/// Where the documents come from, and the fields that say so.
struct DocumentOptions {
  std::vector<FileSpec> files;
  bool is_in_field = false;
  bool field_names_file = false;
  bool field_is_url = false;
  std::string field;
  bool removes_field = false;  ///< Not declared here: few steps have it.
  bool skips_empty_files = false;
  bool allows_no_files = false;
  bool adds_to_result = false;
  bool adds_file_name = false;
  VarText file_name_field;
  bool adds_row_number = false;
  VarText row_number_field;
  FileFields file_fields;
  std::int64_t limit = 0;

  void declare(Options& options, std::string_view field_tag);
  /// For the steps that can fetch their documents.
  void declare_url(Options& options);
};

/// A field and the path to its values.
struct DocumentField {
  ValueMeta meta{};
  VarText path{};
  bool repeats = true;

  void declare(Options& options, std::string_view path_tag = "path");
  /// With its name expanded and its type settled.
  ValueMeta resolved(const Context& context) const;
};

/// A file, the text of a field, or what is at the web address in that text.
struct Document {
  std::uint32_t row = 0;  ///< In the incoming batch.
  std::optional<FileInfo> file{};
  std::string_view text{};
  bool is_on_web = false;

  /// For messages.
  std::string name() const { return file ? file->path : "the document"; }
};

/// Goes through the documents, and makes whole rows of the values that a subclass finds in them: it adds the incoming
/// fields and those about the file, repeats values, numbers the rows, obeys the limit and feeds the error hop.
/// Any member that sends rows may unwind the subclass, with an exception of its own, when the limit is reached.
class DocumentStep : public Step {
 public:
  /// What the error hop gets for a value that does not convert.
  enum class Rejects { IncomingRow, OutputRow };

  DocumentStep(const DocumentOptions& options, Rejects rejects, StepContext& context);

  std::optional<RowMeta> bind(Binding& binding) override;
  void run(Streams& streams) override;

 protected:
  /// Call it from the constructor for each field, in order.
  void add_field(ValueMeta field, Gaps filled);

  /// Finds the rows of a document, whose text lives until `drain` returns.
  virtual void read(const Document& document) = 0;
  /// Finishes the documents that `read` has only begun.
  virtual void drain() {}
  /// A column for each field, with the values of the rows counted by `add_rows` since the last call.
  virtual std::vector<Column> take_values(RowErrors& errors) = 0;

  /// Counts rows whose values the subclass has collected. They are sent when there are enough.
  void add_rows(const Document& document, std::size_t count);
  /// Sends rows whose values are ready.
  void put(const Document& document, const std::vector<Column>& values, std::size_t count, const RowErrors& errors);
  /// Sends the document's incoming row down the error hop. Without one, throws the error.
  void reject(const Document& document, const Error& error);
  /// The error for a file that does not exist.
  Error missing(const FileInfo& file) const;
  /// Throws an error for a missing file, and for an empty one unless those are skipped. False for an empty file.
  bool has_content(const FileInfo& file) const;
  /// The bytes of a document on the web.
  std::unique_ptr<ByteSource> fetch(const Document& document) const;

 private:
  /// Rows that wait to be sent. Each has its incoming row and its place in `files`.
  struct Pending {
    Selection incoming;
    Selection file;
    std::vector<std::optional<FileInfo>> files;

    void add(const Document& document, std::size_t count);
  };
  struct Field {
    ValueMeta meta;
    Gaps filled;
    Value last{};
  };

  void read_listed();
  void read_incoming();
  void visit(const Document& document);
  void flush();
  void send(const Pending& rows, const std::vector<Column>& values, const RowErrors& errors);
  void send_good(const Pending& rows, const std::vector<Column>& values, std::size_t first, std::size_t count);
  void send_bad(const Pending& rows, const std::vector<Column>& values, RowError error);
  void reject_incoming(std::uint32_t row, const std::string& message);
  std::vector<Column> incoming_columns(std::span<const std::uint32_t> rows) const;
  void add_origin(std::vector<Column>& columns, const Pending& rows, std::size_t first, std::size_t count) const;
  std::size_t rows_left() const;

  const DocumentOptions& options_;
  Rejects rejects_;
  std::vector<Field> fields_;
  std::size_t source_ = 0;
  ValueMeta source_field_;
  Streams* streams_ = nullptr;
  Batch incoming_;
  Pending pending_;
  std::int64_t sent_ = 0;
};

}
