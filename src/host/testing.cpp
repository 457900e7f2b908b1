#include "samovar/testing.h"

#include <map>
#include <mutex>
#include <ostream>

#include "samovar/registry.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar::test {
namespace {

class CollectedLog : public LogSink {
 public:
  void write(const LogLine& line) override {
    const std::lock_guard lock(mutex_);
    text_ += fmt::format("{} - {}\n", line.subject, line.message);
  }
  std::string text() const {
    const std::lock_guard lock(mutex_);
    return text_;
  }

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

using Sources = std::map<std::string, Batch>;
std::shared_ptr<Sources> sources_of(Execution& run) { return run.shared<Sources>("LiteralRows"); }

class LiteralRows : public WithSettings<NoSettings> {
 public:
  static constexpr StepTraits traits{};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& /*binding*/) override { return rows().fields(); }
  void run(Streams& streams) override { streams.put(rows().extended(output_layout(), {})); }

 private:
  const Batch& rows() const { return sources_of(context().execution())->at(context().name()); }
};

}

Layout layout_of(std::string_view fields) {
  std::vector<ValueMeta> parsed;
  for (const std::string_view part : split(fields, ',')) {
    const std::string_view field = strip(part);
    if (field.empty()) continue;
    const std::size_t blank = field.find(' ');
    parsed.push_back({.name = std::string(field.substr(0, blank)), .type = find_type(field.substr(blank + 1)).value()});
  }
  return make_layout(RowMeta(std::move(parsed)));
}

Batch batch_of(std::string_view fields, const std::vector<Row>& rows) {
  BatchBuilder builder(layout_of(fields));
  for (const Row& row : rows) builder.append(row);
  return builder.finish();
}

std::vector<Row> rows_of(const Batch& batch) {
  std::vector<Row> rows;
  rows.reserve(batch.rows());
  for (std::size_t row = 0; row < batch.rows(); ++row) rows.push_back(batch.row(row));
  return rows;
}

struct TestFlow::State {
  std::shared_ptr<CollectedLog> log = std::make_shared<CollectedLog>();
  std::optional<Engine> engine;
  Sources sources;
  std::string info, hops, steps, errors;
  std::mutex mutex;
  std::map<std::string, std::map<std::size_t, std::vector<Batch>>> written;
  std::optional<Trans> trans;
};

TestFlow::TestFlow(EngineOptions options) : state_(std::make_unique<State>()) {
  options.log_sink = state_->log;
  state_->engine.emplace(std::move(options)).registry().add_step("LiteralRows", step_type_of<LiteralRows>);
}

TestFlow::~TestFlow() = default;

Engine& TestFlow::engine() { return *state_->engine; }

TestFlow& TestFlow::source(const std::string& name, const Batch& rows, const std::string& options) {
  state_->sources[name] = rows;
  return step(name, "LiteralRows", options);
}

TestFlow& TestFlow::step(const std::string& name, const std::string& type, const std::string& options) {
  state_->steps +=
      fmt::format("<step><name>{}</name><type>{}</type>{}<GUI><draw>Y</draw></GUI></step>\n", name, type, options);
  return *this;
}

TestFlow& TestFlow::hop(const std::string& from, const std::string& to) {
  state_->hops += fmt::format("<hop><from>{}</from><to>{}</to><enabled>Y</enabled></hop>\n", from, to);
  return *this;
}

TestFlow& TestFlow::error_hop(const std::string& from, const std::string& to, const std::string& options) {
  state_->errors += fmt::format(
      "<error><source_step>{}</source_step><target_step>{}</target_step><is_enabled>Y</is_enabled>{}</error>\n", from,
      to, options);
  return hop(from, to);
}

TestFlow& TestFlow::info(const std::string& xml) {
  state_->info += xml;
  return *this;
}

std::string TestFlow::xml() const {
  return fmt::format(
      "<transformation><info><name>test</name>{}</info>\n<order>{}</order>\n{}"
      "<step_error_handling>{}</step_error_handling></transformation>",
      state_->info, state_->hops, state_->steps, state_->errors);
}

Trans& TestFlow::trans() {
  if (state_->trans) return *state_->trans;
  Trans& trans = state_->trans.emplace(engine(), TransMeta::from_string(xml()));
  *sources_of(trans) = state_->sources;
  for (const StepMeta& step : trans.meta().steps()) {
    trans.on_rows(step.name, [this, name = step.name](std::size_t copy, const Batch& batch) {
      const std::lock_guard lock(state_->mutex);
      state_->written[name][copy].push_back(batch);
    });
  }
  return trans;
}

Result TestFlow::run() {
  try {
    return trans().run();
  } catch (const Error& error) {
    return {.success = false, .error = error};
  }
}

std::vector<Row> TestFlow::rows(const std::string& step) const {
  const std::lock_guard lock(state_->mutex);
  std::vector<Row> all;
  for (const auto& [copy, batches] : state_->written[step]) {
    for (const Batch& batch : batches) {
      for (Row& row : rows_of(batch)) all.push_back(std::move(row));
    }
  }
  return all;
}

std::string TestFlow::log() const { return state_->log->text(); }

std::vector<Row> run_step(const std::string& type, const std::string& options, const Batch& input,
                          EngineOptions engine) {
  TestFlow flow(std::move(engine));
  const Result result = flow.source("input", input).step(type, type, options).hop("input", type).run();
  if (result.error) throw Error(*result.error);
  return flow.rows(type);
}

}

void samovar::PrintTo(const Value& value, std::ostream* out) {
  switch (value.type()) {
    case Type::None: *out << "null"; break;
    case Type::Boolean: *out << (value.boolean() ? "true" : "false"); break;
    case Type::Integer: *out << value.integer(); break;
    case Type::Number: *out << fmt::format("{:#}", value.number()); break;
    case Type::BigNumber: *out << value.decimal().to_string() << "BD"; break;
    case Type::Date: *out << value.date() << "ms"; break;
    case Type::Timestamp: *out << fmt::format("{}.{:09}s", value.timestamp().seconds, value.timestamp().nanos); break;
    default: *out << quote(value.text());
  }
}
