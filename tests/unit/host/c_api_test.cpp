#include <gtest/gtest.h>

#include <memory>

#include "samovar/builder.h"
#include "samovar/samovar.h"

namespace samovar {
namespace {

using RunHandle = std::unique_ptr<samovar_run, void (*)(samovar_run*)>;

class CApi : public testing::Test {
 protected:
  RunHandle load(const TransBuilder& flow) {
    return {samovar_run_from_string(engine_.get(), flow.build().document().root().to_string().c_str(), nullptr),
            samovar_run_free};
  }

  static ArrowArrayStream output(const RunHandle& run, const char* step) {
    ArrowArrayStream stream{};
    EXPECT_EQ(samovar_run_output(run.get(), step, &stream, nullptr), SAMOVAR_OK);
    return stream;
  }

  /// The number of rows, or the stream's error.
  static std::string drain(ArrowArrayStream stream) {
    std::int64_t rows = 0;
    ArrowArray array{};
    int status = 0;
    while ((status = stream.get_next(&stream, &array)) == 0 && array.release != nullptr) {
      rows += array.length;
      array.release(&array);
    }
    std::string outcome = status == 0 ? std::to_string(rows) : stream.get_last_error(&stream);
    stream.release(&stream);
    return outcome;
  }

  std::unique_ptr<samovar_engine, void (*)(samovar_engine*)> engine_{samovar_engine_new(nullptr, nullptr),
                                                                     samovar_engine_free};
};

TransBuilder generating(const char* rows) {
  TransBuilder flow("generating");
  flow.step("make", "RowGenerator", {{"limit", rows}, {"distribute", "N"}})
      .add("fields/field", {{"name", "text"}, {"type", "String"}, {"nullif", "longer than twelve bytes"}})
      .add("fields/field", {{"name", "n"}, {"type", "Integer"}, {"nullif", "7"}})
      .add("fields/field", {{"name", "none"}, {"type", "Number"}})
      .add("fields/field", {{"name", "yes"}, {"type", "Boolean"}, {"nullif", "Y"}});
  return flow;
}

TEST_F(CApi, OneRunsOutputIsAnothersInputWithoutCopying) {
  const RunHandle first = load(generating("10"));
  ArrowArrayStream between = output(first, "make");
  ArrowArrayStream beside = output(first, "make");
  TransBuilder passing("passing");
  passing.step("in", "Injector");
  const RunHandle second = load(passing);
  ASSERT_EQ(samovar_run_input(second.get(), "in", &between, nullptr), SAMOVAR_OK);
  EXPECT_EQ(between.release, nullptr);
  ArrowArrayStream last = output(second, "in");
  ASSERT_EQ(samovar_run_start(first.get(), nullptr), SAMOVAR_OK);
  ASSERT_EQ(samovar_run_start(second.get(), nullptr), SAMOVAR_OK);

  ArrowSchema schema{};
  ASSERT_EQ(last.get_schema(&last, &schema), 0);
  ASSERT_EQ(schema.n_children, 4);
  EXPECT_STREQ(schema.children[0]->name, "text");
  EXPECT_STREQ(schema.children[0]->format, "vu");
  schema.release(&schema);
  ArrowArray made{};
  ArrowArray passed{};
  ASSERT_EQ(beside.get_next(&beside, &made), 0);
  ASSERT_EQ(last.get_next(&last, &passed), 0);
  EXPECT_EQ(passed.children[0]->buffers[2], made.children[0]->buffers[2]);
  EXPECT_EQ(passed.children[1]->buffers[1], made.children[1]->buffers[1]);
  EXPECT_EQ(static_cast<const std::int64_t*>(passed.children[1]->buffers[1])[9], 7);
  EXPECT_EQ(static_cast<const std::uint8_t*>(passed.children[2]->buffers[0])[0], 0);
  EXPECT_EQ(static_cast<const std::uint8_t*>(passed.children[3]->buffers[1])[0], 0xFF);
  made.release(&made);
  passed.release(&passed);
  EXPECT_EQ(drain(last), "0");
  EXPECT_EQ(drain(beside), "0");

  samovar_counters counters{};
  ASSERT_EQ(samovar_run_counters(second.get(), "in", &counters, nullptr), SAMOVAR_OK);
  EXPECT_EQ(counters.written, 10);
}

TEST_F(CApi, StreamsMayBeReadInAnyOrderAndAfterTheRun) {
  TransBuilder flow = generating("100000");
  flow.step("other", "Dummy");
  flow.hops({"make", "other"});
  RunHandle run = load(flow);
  const ArrowArrayStream early = output(run, "make");
  const ArrowArrayStream late = output(run, "other");
  ASSERT_EQ(samovar_run_start(run.get(), nullptr), SAMOVAR_OK);
  EXPECT_EQ(drain(late), "100000");
  EXPECT_EQ(samovar_run_wait(run.get(), nullptr), SAMOVAR_OK);
  run.reset();
  EXPECT_EQ(drain(early), "100000");
}

TEST_F(CApi, FreeingARunWithAnUnreadStreamStopsIt) {
  RunHandle run = load(generating("1000000000000"));
  const ArrowArrayStream stream = output(run, "make");
  ASSERT_EQ(samovar_run_start(run.get(), nullptr), SAMOVAR_OK);
  run.reset();
  EXPECT_EQ(drain(stream), "the run was stopped");
}

TEST_F(CApi, ErrorsCarryStatusStepAndCause) {
  samovar_error* error = nullptr;
  EXPECT_EQ(samovar_run_from_file(engine_.get(), "/no/such.ktr", &error), nullptr);
  EXPECT_EQ(samovar_error_status(error), SAMOVAR_IO);
  samovar_error_free(error);

  const RunHandle run = load(generating("many"));
  const ArrowArrayStream stream = output(run, "make");
  EXPECT_EQ(samovar_run_set_parameter(run.get(), "UNDECLARED", "1", nullptr), SAMOVAR_INVALID);
  EXPECT_EQ(samovar_run_wait(run.get(), nullptr), SAMOVAR_INVALID);
  EXPECT_EQ(samovar_run_start(run.get(), &error), SAMOVAR_INVALID);
  EXPECT_STREQ(samovar_error_step(error), "make");
  EXPECT_EQ(drain(stream), std::string("make: ") + samovar_error_cause(error));
  samovar_error_free(error);
}

}
}
