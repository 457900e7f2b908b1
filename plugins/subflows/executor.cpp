#include "executor.h"

#include <algorithm>
#include <random>

#include "samovar/sdk/calendar.h"
#include "samovar/sdk/compare.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/log_text.h"
#include "samovar/sdk/safe_stop.h"
#include "samovar/sdk/strings.h"

namespace samovar::subflows {
namespace {

struct OutcomeField {
  std::string_view tag;
  Type type;
  int length;
  std::string_view doc;
};

constexpr std::array<OutcomeField, 14> outcome_options{{
    {"execution_time_field", Type::Integer, 15, "The field for the run's time in milliseconds."},
    {"execution_result_field", Type::Boolean, -1, "The field that tells whether the run succeeded."},
    {"execution_errors_field", Type::Integer, 9, "The field for the number of errors."},
    {"execution_lines_read_field", Type::Integer, 9, "The field for the lines read."},
    {"execution_lines_written_field", Type::Integer, 9, "The field for the lines written."},
    {"execution_lines_input_field", Type::Integer, 9, "The field for the input lines."},
    {"execution_lines_output_field", Type::Integer, 9, "The field for the output lines."},
    {"execution_lines_rejected_field", Type::Integer, 9, "The field for the lines rejected."},
    {"execution_lines_updated_field", Type::Integer, 9, "The field for the lines updated."},
    {"execution_lines_deleted_field", Type::Integer, 9, "The field for the lines deleted."},
    {"execution_files_retrieved_field", Type::Integer, 9, "The field for the number of files downloaded."},
    {"execution_exit_status_field", Type::Integer, 3, "The field for the exit status."},
    {"execution_log_text_field", Type::String, -1, "The field for the end of the run's log."},
    {"execution_log_channelid_field", Type::String, 50, "The field for a unique id of the run."},
}};

RowMeta outcome_fields(const ExecutorSettings& settings, const Conventions& conventions) {
  RowMeta fields;
  for (std::size_t index = 0; index < outcome_options.size(); ++index) {
    const OutcomeField& option = outcome_options.at(index);
    if (settings.outcome_fields.at(index).empty()) continue;
    fields.add({.name = settings.outcome_fields.at(index),
                .type = option.type,
                .length = option.length,
                .precision = option.type == Type::Integer ? 0 : -1,
                .mask = default_mask(option.type, conventions)});
  }
  return fields;
}

/// In the form of a UUID, as Kettle's log channels have.
std::string new_run_id() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:04x}{:08x}", random(), random() >> 16, random() >> 20,
                     random() >> 20, random() >> 16, random());
}

}

void ExecutorSettings::declare(Options& options) {
  flow.declare(options);
  options.add("group_size", group_size, "Run once for each so many rows, or once for all if 0.");
  options.add("group_field", group_field, "Without a size: run whenever this field changes.");
  options.add("group_time", group_time, "Without a size or field: run when a row comes after so many milliseconds.");
  options.list("parameters/variablemapping", parameters, "The parameters to pass.");
  options.add("parameters/inherit_all_vars", inherits, "Let the sub-flow see this run's variables.");
  options.add("execution_result_target_step", outcome_target, "The step that gets a row about each run.");
  for (std::size_t index = 0; index < outcome_options.size(); ++index) {
    options.add(outcome_options.at(index).tag, outcome_fields.at(index), outcome_options.at(index).doc);
  }
  options.add("result_rows_target_step", rows_target, "The step that gets the result rows.");
  options.list("result_rows_field", row_fields, "The fields of the result rows.");
  options.add("result_files_target_step", files_target, "The step that gets a row for each result file.");
  options.add("result_files_file_name_field", file_field, "The field for the file's address.");
}

std::optional<RowMeta> Executor::bind(Binding& binding) {
  group_size_ = parse_integer(context().expand(settings_.group_size)).value_or(-1);
  group_time_ = parse_integer(context().expand(settings_.group_time)).value_or(-1);
  if (const std::string field = context().expand(settings_.group_field); !field.empty()) {
    key_ = binding.input().index_of(field);
    differs_ = [comparator = Comparator(binding.input()[*key_], conventions())](const Value& a, const Value& b) {
      return comparator.compare(a, b) != 0;
    };
  }
  outcome_layout_ = make_layout(outcome_fields(settings_, conventions()));
  std::vector<DeclaredField> row_fields = settings_.row_fields;
  for (DeclaredField& field : row_fields) field.mask = default_mask(field.type, conventions());
  rows_layout_ = make_layout(declared_fields(row_fields));
  files_layout_ = make_layout(RowMeta({{.name = settings_.file_field, .length = settings_.flow.is_job() ? 255 : -1}}));
  binding.set_target_layout(settings_.outcome_target, outcome_layout_);
  binding.set_target_layout(settings_.files_target, files_layout_);
  binding.set_target_layout(settings_.rows_target, nullptr);
  return binding.input();
}

Output* Executor::wired(Streams& streams, const TargetStep& step) const {
  const TransMeta& meta = context().flow().meta();
  const auto from = meta.find_step(context().name());
  const auto to = meta.find_step(step.name);
  const auto is_the_hop = [&](const Hop& hop) { return hop.from == from && hop.to == to; };
  return std::any_of(meta.hops().begin(), meta.hops().end(), is_the_hop) ? streams.target(step) : nullptr;
}

void Executor::run(Streams& streams) {
  outcome_output_ = wired(streams, settings_.outcome_target);
  rows_output_ = wired(streams, settings_.rows_target);
  files_output_ = wired(streams, settings_.files_target);
  Output* input_output = wired(streams, settings_.input_target);
  scope_ = context().variables();
  group_start_ = current_millis();
  while (const std::optional<Batch> batch = streams.take()) {
    if (input_output != nullptr) input_output->put(*batch);
    take_in(*batch);
  }
  execute();
  if (rows_output_ != nullptr) rows_output_->announce(rows_layout_);
}

void Executor::take_in(const Batch& batch) {
  std::size_t first = 0;
  const auto keep_until = [&](std::size_t end) {
    if (end > first) group_.push_back(batch.slice(first, end - first));
    first = end;
  };
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (group_size_ < 0 && starts_group(batch, row)) {
      keep_until(row);
      execute();
    }
    if (++group_rows_ == group_size_) {
      keep_until(row + 1);
      execute();
    }
  }
  if (first < batch.rows()) group_.push_back(compact(batch.slice(first, batch.rows() - first)));
}

bool Executor::starts_group(const Batch& batch, std::size_t row) {
  if (!key_) return group_time_ > 0 && current_millis() - group_start_ >= group_time_;
  const Value last = std::exchange(last_key_, batch.column(*key_).value(row));
  return !last.is_null() && differs_(last, last_key_);  // as in Kettle, no group ends after a null
}

void Executor::execute() {
  if (group_.empty()) return;
  context().check_stop();
  group_start_ = current_millis();
  const bool is_full = std::exchange(group_rows_, 0) == group_size_;
  const std::unique_ptr<Execution> child = make_child(group_, is_full, scope_);
  child->set_previous_result({.rows = std::exchange(group_, {})});
  const auto recorder = std::make_shared<LogRecorder>(context().log().sink());
  if (outcome_output_ != nullptr) child->set_log(recorder, context().log().level());

  const auto is_stopped_safely = safe_stop_mark(*child);
  const Result& result = run_sub_flow(*child, context());
  if (*is_stopped_safely) stop_safely(context());
  if (rows_output_ != nullptr && result.rows) {
    for (const Batch& rows : *result.rows) rows_output_->put(result_rows(rows, rows_layout_));
  }
  if (outcome_output_ != nullptr) put_outcome(result, recorder->text());
  if (files_output_ != nullptr) put_files(result);
}

void Executor::put_outcome(const Result& result, std::string log_text) const {
  const Counters& lines = result.counters;
  const std::array<Value, outcome_options.size()> all{current_millis() - group_start_,
                                                      result.success,
                                                      lines.errors,
                                                      lines.read,
                                                      lines.written,
                                                      lines.input,
                                                      lines.output,
                                                      lines.rejected,
                                                      lines.updated,
                                                      lines.deleted,
                                                      result.files_retrieved,
                                                      result.exit_status,
                                                      std::move(log_text),
                                                      settings_.outcome_fields.back().empty() ? "" : new_run_id()};
  Row row;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!settings_.outcome_fields.at(index).empty()) row.push_back(all.at(index));
  }
  BatchBuilder builder(outcome_layout_);
  builder.append(row);
  outcome_output_->put(builder.finish());
}

void Executor::put_files(const Result& result) const {
  BatchBuilder builder(files_layout_);
  for (const ResultFile& file : result.files) builder.append({file_address(file.path)});
  files_output_->put(builder.finish());
}

}
