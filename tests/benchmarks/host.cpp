// Times what a host sees: starting a small transformation, rows from host to host, and a step as a plugin.

#include <algorithm>
#include <chrono>
#include <functional>

#include "samovar/builder.h"
#include "samovar/feed.h"
#include "samovar/registry.h"
#include "samovar/samovar.h"
#include "samovar/testing.h"

// The example plugin, compiled in as well. Its export is not seen here, so `main` registers it under another id.
#include "../../examples/step/mask.cpp"  // NOLINT

namespace {

double median_seconds(int runs, const std::function<void()>& work) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void require(bool is_right, std::string_view what) {
  if (!is_right) fail(ErrorKind::Failure, "{} went wrong", what);
}

TransMeta three_steps(std::string_view middle, OptionTexts options = {}) {
  TransBuilder flow("three steps");
  flow.step("in", "Injector");
  flow.step("middle", middle, options);
  flow.step("out", "Dummy");
  flow.hops({"in", "middle", "out"});
  return flow.build();
}

const Batch& sample() {
  static const Batch batch =
      test::batch_of("id Integer, amount Number, account String", std::vector<Row>(4096, {1, 2.5, "1234-5678"}));
  return batch;
}

void push_batches(Feed& feed, std::size_t rows) {
  for (std::size_t pushed = 0; pushed < rows; pushed += sample().rows()) feed.push(sample());
}

void push_rows(Feed& feed, std::size_t rows) {
  Row row = sample().row(0);
  for (std::size_t pushed = 0; pushed < rows; ++pushed) {
    row[0] = static_cast<std::int64_t>(pushed);
    feed.push(row);
  }
}

void pass(Engine& engine, const TransMeta& meta, std::size_t rows, void (*push)(Feed&, std::size_t)) {
  Trans trans(engine, meta);
  std::size_t arrived = 0;
  trans.on_rows("out", [&](std::size_t /*copy*/, const Batch& batch) { arrived += batch.rows(); });
  Feed feed(trans, "in", sample().fields());
  trans.start();
  push(feed, rows);
  feed.finish();
  require(trans.wait().success && arrived == rows, "passing rows");
}

/// The C API has no way to make a batch, so one run generates them and a second passes them on.
void pass_arrow(std::size_t rows) {
  TransBuilder making("making");
  making.step("make", "RowGenerator", {{"limit", std::to_string(rows)}})
      .add("fields/field", {{"name", "id"}, {"type", "Integer"}, {"nullif", "1"}})
      .add("fields/field", {{"name", "amount"}, {"type", "Number"}, {"nullif", "2.5"}})
      .add("fields/field", {{"name", "account"}, {"type", "String"}, {"nullif", "1234-5678"}});
  samovar_engine* engine = samovar_engine_new(nullptr, nullptr);
  const auto load = [&](const TransMeta& meta) {
    return samovar_run_from_string(engine, meta.document().root().to_string().c_str(), nullptr);
  };
  samovar_run* source = load(making.build());
  samovar_run* run = load(three_steps("Dummy"));
  ArrowArrayStream stream{};
  samovar_run_output(source, "make", &stream, nullptr);
  samovar_run_input(run, "in", &stream, nullptr);
  samovar_run_output(run, "out", &stream, nullptr);
  samovar_run_start(source, nullptr);
  samovar_run_start(run, nullptr);
  std::int64_t arrived = 0;
  for (ArrowArray array{}; stream.get_next(&stream, &array) == 0 && array.release != nullptr; array.release(&array))
    arrived += array.length;
  stream.release(&stream);
  samovar_run_free(run);
  samovar_run_free(source);
  samovar_engine_free(engine);
  require(static_cast<std::size_t>(arrived) == rows, "passing Arrow batches");
}

}

int main() {
  Engine engine({.plugin_directories = {PLUGIN_DIRECTORY}});
  engine.registry().add_step("MaskInHost", step_type_of<Mask>);
  const auto report = [](std::string_view what, std::size_t rows, const std::function<void()>& work) {
    fmt::print("{:<42}{:8.1f} million rows/s\n", what, static_cast<double>(rows) / 1e6 / median_seconds(5, work));
  };

  const TransMeta plain = three_steps("Dummy");
  fmt::print("{:<42}{:8.3f} ms\n", "start to end, ten rows",
             1000 * median_seconds(2001, [&] { pass(engine, plain, 10, push_rows); }));
  constexpr std::size_t many = 1 << 26;
  constexpr std::size_t fewer = 1 << 22;
  report("batches, host to host", many, [&] { pass(engine, plain, many, push_batches); });
  report("Arrow batches, C API", many, [&] { pass_arrow(many); });
  report("single rows, host to host", fewer, [&] { pass(engine, plain, fewer, push_rows); });
  for (const auto& [type, what] :
       {std::pair("MaskDigits", "a row step as a plugin"), std::pair("MaskInHost", "the same step compiled in")}) {
    const TransMeta masking = three_steps(type, {{"field", "account"}});
    report(what, fewer, [&] { pass(engine, masking, fewer, push_batches); });
  }
}
