#include <algorithm>

#include "natives.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/entry.h"

namespace samovar::script {
namespace {

struct EvalSettings {
  std::string script;

  void declare(Options& options) {
    options.add("script", script, "The JavaScript, whose last value is the result.");
    // An entry is made only when the job reaches it, and a refusal must come before the job starts.
    if (script.empty()) return;
    Realm realm(nullptr);
    realm.call("addTab", {0, "script", script});
    realm.call("refuseJava", {}, ErrorKind::Unsupported);
  }
};

/// The rows of a result, by their number.
class ResultRows {
 public:
  explicit ResultRows(const Result& result) : batches_(result.rows.value_or(std::vector<Batch>())) {
    for (const Batch& batch : batches_) starts_.push_back(starts_.back() + batch.rows());
  }

  std::int64_t size() const { return static_cast<std::int64_t>(starts_.back()); }
  const RowMeta& fields(std::size_t row) const { return batches_[batch_of(row)].fields(); }

  Value cell(std::size_t row, std::size_t column, Type type, const Conventions& conventions) const {
    const std::size_t batch = batch_of(row);
    const ValueMeta& field = fields(row)[column];
    const Value value = batches_[batch].column(column).value(row - starts_[batch]);
    return portable(Converter(field, type, conventions).convert(value));
  }

 private:
  std::size_t batch_of(std::size_t row) const {
    return static_cast<std::size_t>(std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin()) - 1;
  }

  std::vector<Batch> batches_;
  std::vector<std::size_t> starts_{0};
};

class Eval : public JobEntry<EvalSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "JavaScript", .summary = "Runs JavaScript, and is true if its last value is.", .keeps_errors = true};

  using JobEntry::JobEntry;

  void run(Result& result) override {
    const ResultRows rows(result);
    Realm realm(&context());
    define_natives(realm, context());
    realm.call("addTab", {0, "script", settings().script});
    realm.define("rowFields", [&](const Arguments& in) { return describe_fields(rows.fields(in.position(0))); });
    realm.define("rowCell", [&](const Arguments& in) {
      return rows.cell(in.position(0), in.position(1), static_cast<Type>(in.integer(2)), context().conventions());
    });
    realm.define("resultFiles", [&](const Arguments&) {
      Row paths;
      for (const ResultFile& file : result.files) paths.emplace_back(file.path);
      return paths;
    });
    realm.define("logText", [&](const Arguments&) { return result.log_text; });
    realm.define("setExitStatus", [&](const Arguments& in) {
      result.exit_status = static_cast<int>(in.integer(0));
      return Reply();
    });
    const Counters lines = result.counters;
    result.counters.errors = 0;
    result.success =
        realm.call("evaluateEntry", {result.success, rows.size(), lines.errors, result.exit_status, result.entry_number,
                                     result.files_retrieved, lines.input, lines.output, lines.read, lines.written,
                                     lines.updated, lines.rejected, lines.deleted});
  }
};

}
}

SAMOVAR_ENTRY("EVAL", samovar::script::Eval);
