#pragma once

#include <unordered_set>

#include "samovar/sdk/file_selection.h"

/// What the entries that copy and move files have in common.
namespace samovar {

struct TransferLine {
  static constexpr std::size_t columns = 3;
  static constexpr std::string_view meaning = "source, destination, wildcard";

  VarText source;
  VarText destination;
  VarText wildcard;

  void declare(Options& options);
  static TransferLine of(const TextRow& row) { return {{row[0]}, {row[1]}, {row[2]}}; }
};

/// A line whose source exists and whose destination is ready.
struct Transfer {
  FileInfo source;
  std::string destination;
  bool is_to_folder = true;
  std::string wildcard;  ///< Empty for a single file.
  /// Why the line cannot be done; empty if it can.
  std::string misfit;

  /// Where the source, or something below it, goes.
  std::string target_of(const std::string& path) const;
};

struct TransferSettings {
  LineList<TransferLine> list;
  Subfolders subfolders;
  bool destination_is_file = false;
  bool creates_folder = false;
  bool adds_to_result = false;

  void declare(Options& options);
  /// Those that have a source and a destination.
  std::vector<TransferLine> lines(const Result& result, const Context& context) const;
  /// Throws if the source is missing or the destination unfit.
  Transfer prepare(const TransferLine& line, Context& context, bool removes_source) const;
};

/// Throws if both paths name one file, which giving up the source would destroy.
void require_distinct(const std::string& source, const std::string& target);

/// Moves files so that none is lost: never onto itself, nor onto another that this mover has moved.
class Mover {
 public:
  explicit Mover(Context& context) : context_(context) {}

  /// Creates the target's folder.
  void move(const std::string& source, const std::string& target);

 private:
  Context& context_;
  std::unordered_set<std::string> targets_;
};

/// Removes a folder unless it holds something.
void remove_if_empty(const std::string& folder);

}
