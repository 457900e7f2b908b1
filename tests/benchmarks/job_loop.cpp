// A job that runs a small transformation 10,000 times. Exits with 1 unless a turn costs under a millisecond and the
// process's memory, threads and descriptors stay flat.

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "samovar/job.h"
#include "samovar/registry.h"
#include "samovar/sdk/entry.h"
#include "samovar/site.h"
#include "support/scratch.h"

namespace samovar {
namespace {

constexpr int turns = 10'000;
constexpr int warm_up_turns = 1'000;
constexpr long allowed_growth_kb = 1024;

constexpr std::string_view small_transformation = R"(<transformation>
  <info><parameters><parameter><name>DAY</name></parameter></parameters></info>
  <order><hop><from>rows</from><to>day</to></hop><hop><from>day</from><to>id</to></hop>
    <hop><from>id</from><to>keep</to></hop></order>
  <step><name>rows</name><type>RowGenerator</type><limit>10</limit>
    <fields><field><name>amount</name><type>Number</type><nullif>1.5</nullif></field></fields></step>
  <step><name>day</name><type>GetVariable</type>
    <fields><field><name>day</name><variable>${DAY}</variable><type>Date</type><format>yyyy-MM-dd</format></field></fields></step>
  <step><name>id</name><type>Sequence</type><valuename>id</valuename><use_counter>Y</use_counter>
    <start_at>1</start_at><increment_by>1</increment_by><max_value>100</max_value></step>
  <step><name>keep</name><type>RowsToResult</type></step>
</transformation>)";

constexpr std::string_view looping_job = R"(<job><entries>
  <entry><name>START</name><type>SPECIAL</type><start>Y</start></entry>
  <entry><name>work</name><type>TRANS</type><filename>${Internal.Entry.Current.Directory}/small.ktr</filename>
    <parameters><parameter><name>DAY</name><value>2024-06-01</value></parameter></parameters></entry>
  <entry><name>again</name><type>AGAIN</type></entry></entries>
  <hops><hop><from>START</from><to>work</to><unconditional>Y</unconditional></hop>
    <hop><from>work</from><to>again</to></hop><hop><from>again</from><to>work</to></hop></hops></job>)";

struct Footprint {
  long kilobytes = 0;
  long threads = 0;
  long descriptors = 0;

  static Footprint now() {
    const auto count = [](const char* folder) {
      return std::distance(std::filesystem::directory_iterator(folder), {});
    };
    long pages = 0;
    long resident = 0;
    std::ifstream("/proc/self/statm") >> pages >> resident;
    return {resident * getpagesize() / 1024, count("/proc/self/task"), count("/proc/self/fd")};
  }
};

struct Tally {
  int turns = 0;
  Footprint warm, last;
};

/// True until the last turn.
class Again final : public JobEntry<NoSettings> {
 public:
  using JobEntry::JobEntry;
  static constexpr EntryTraits traits{};

  void run(Result& result) override {
    Tally& tally = *context().execution().shared<Tally>("tally");
    result.success = ++tally.turns < turns;
    if (tally.turns == warm_up_turns) tally.warm = Footprint::now();
    if (tally.turns == turns) tally.last = Footprint::now();
  }
};

struct Discard : LogSink {
  void write(const LogLine& /*line*/) override {}
};

int measure() {
  const test::Scratch folder;
  folder.write("small.ktr", small_transformation);
  Engine engine({.variables = site_variables(), .log_sink = std::make_shared<Discard>()});
  engine.registry().add_entry("AGAIN", entry_type_of<Again>);
  Job job(engine, JobMeta::from_file(folder.write("loop.kjb", looping_job)));
  const auto tally = job.shared<Tally>("tally");

  const auto start = std::chrono::steady_clock::now();
  const Result& result = job.run();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (tally->turns != turns) {
    fmt::print("it ended after {} turns:\n{}", tally->turns, result.log_text);
    return 1;
  }
  const auto& [done, warm, last] = *tally;
  fmt::print("{:.3f} ms a turn; from turn {} to {}: {} to {} kB, {} to {} threads, {} to {} descriptors\n",
             time.count() / turns, warm_up_turns, done, warm.kilobytes, last.kilobytes, warm.threads, last.threads,
             warm.descriptors, last.descriptors);
  const bool is_flat = last.kilobytes <= warm.kilobytes + allowed_growth_kb && last.threads <= warm.threads &&
                       last.descriptors <= warm.descriptors;
  return is_flat && time.count() < turns ? 0 : 1;
}

}
}

int main() { return samovar::measure(); }
