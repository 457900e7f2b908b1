// Times each step that computes on rows, as a ratio of its processor time to that of the CSV reader that would feed it,
// on narrow and on wide rows. Exits with 1 if a step that only computes on columns is slower than the reader.
// Arguments choose the steps whose type contains one of them.

#include <algorithm>
#include <ctime>
#include <random>

#include "samovar/registry.h"
#include "samovar/sdk/step.h"
#include "samovar/trans.h"
#include "support/scratch.h"

namespace samovar {
namespace {

struct Trial {
  std::string_view type;
  std::string_view options;                     ///< See `to_xml`.
  enum Work { Columns, Heavy } work = Columns;  ///< Heavy: patterns, digests, fuzzy matching and sorting.
};

// The fields are id (ascending), part (ascending, in runs), count, price (some null), day, city and mail.
// A step that names "other" also reads the same rows from there.
constexpr Trial trials[] = {
    {"SelectValues", "fields{field{name=id rename=key} field{name=city} meta{name=key type=String conversion_mask=#}}"},
    {"Constant", "fields{field{name=c type=String nullif=constant} field{name=n type=Integer nullif=1}}"},
    {"GetVariable", "fields{field{name=v variable=x type=String}}"},
    {"Sequence", "valuename=n use_counter=Y start_at=1 increment_by=1 max_value=999999999"},
    {"FilterRows", "compare{condition{leftvalue=count function=&gt; value{type=Integer text=25}}}"},
    {"JavaFilter", "condition=count&gt;25||city.startsWith(\"L\")"},
    {"SwitchCase",
     "fieldname=city case_value_type=String default_target_step=out cases{case{value=Oslo target_step=out}}"},
    {"Calculator",
     "calculation{field_name=r calc_type=MULTIPLY field_a=price field_b=count value_type=Number}"
     "calculation{field_name=y calc_type=YEAR_OF_DATE field_a=day value_type=Integer}"},
    {"Formula", "formula{field_name=r formula_string=IF([count]&gt;9;[price]*[count];0) value_type=Number}"},
    {"Janino", "formula{field_name=r formula_string=count&gt;9?city+count:city value_type=String}"},
    {"ReplaceString", "fields{field{in_stream_name=mail replace_string=example replace_by_string=test}}"},
    {"StringOperations", "fields{field{in_stream_name=mail trim_type=both lower_upper=upper}}"},
    {"StringCut", "fields{field{in_stream_name=mail cut_from=2 cut_to=9}}"},
    {"ValueMapper", "field_to_use=city target_field=m fields{field{source_value=Oslo target_value=NO}}"},
    {"IfNull", "selectFields=Y fields{field{name=price value=0}}"},
    {"NullIf", "fields{field{name=city value=Oslo}}"},
    {"SetValueConstant", "fields{field{name=city value=Rome}}"},
    {"SetValueField", "fields{field{name=city replaceby=mail}}"},
    {"ConcatFields",
     "separator=- fields{field{name=city type=String} field{name=count type=Integer format=#}} "
     "ConcatFields{targetFieldName=r}"},
    {"FieldSplitter", "splitfield=mail delimiter=@ fields{field{name=a type=String} field{name=b type=String}}"},
    {"NumberRange",
     "inputField=price outputField=r fallBackValue=high rules{rule{lower_bound=0 upper_bound=500 value=low}}"},
    {"Validator", "validator_field{name=count validation_name=rule data_type=Integer min_value=0 max_value=99}"},
    {"FieldsChangeSequence", "start=1 increment=1 resultfieldName=r fields{field{name=part}}"},
    {"RandomValue", "fields{field{name=r type=random~number}}"},
    {"SystemInfo", "fields{field{name=r type=system~date~(variable)}}"},
    {"CreditCardValidator", "fieldname=mail resultfieldname=r notvalidmsg=why"},
    {"SampleRows", "linesrange=1..100000 linenumfield=n"},
    {"DetectLastRow", "resultfieldname=r"},
    {"BlockingStep", "pass_all_rows=Y"},
    {"Unique", "fields{field{name=part}}"},
    {"UniqueRowsByHashSet", "store_values=Y fields{field{name=city} field{name=count}}"},
    {"GroupBy", "group{field{name=part}} fields{field{aggregate=r subject=price type=SUM}}"},
    {"MemoryGroupBy", "group{field{name=city}} fields{field{aggregate=r subject=price type=SUM}}"},
    {"AnalyticQuery", "group{field{name=part}} fields{field{aggregate=r subject=price type=LAG valuefield=1}}"},
    {"Denormaliser",
     "key_field=city group{field{name=part}} fields{field{field_name=price key_value=Oslo target_name=r "
     "target_type=Number}}"},
    {"Flattener", "field_name=city fields{field{name=a} field{name=b}}"},
    {"ReservoirSampling", "reservoir_sampling{sample_size=1000 seed=1}"},
    {"UnivariateStats",
     "univariate_stats{source_field_name=price N=Y mean=Y stdDev=Y min=Y max=Y median=N percentile=-1}"},
    {"StreamLookup", "from=other lookup{key{name=part field=part} value{name=count rename=r type=Integer}}"},
    {"MergeJoin", "join_type=INNER step1=in step2=other keys_1{key=id} keys_2{key=id}"},
    {"MultiwayMergeJoin", "join_type=INNER step0=in step1=other number_input=2 keys{key=id key=id}"},
    {"MergeRows", "reference=in compare=other keys{key=id} values{value=city} flag_field=r"},
    {"SortedMerge", "fields{field{name=id ascending=Y}} note=other"},
    {"CloneRow", "nrclones=1"},
    {"Normaliser", "typefield=t fields{field{name=id value=id norm=v} field{name=count value=count norm=v}}"},
    {"SplitFieldToRows3", "splitfield=mail delimiter=@ newfield=r"},
    {"SortRows", "fields{field{name=mail ascending=Y}}", Trial::Heavy},
    {"RegexEval", "script=(\\w+)@.* matcher=mail resultfieldname=r", Trial::Heavy},
    {"MailValidator", "emailfield=mail resultfieldname=r", Trial::Heavy},
    {"CheckSum", "checksumtype=MD5 resultfieldName=r resultType=hexadecimal fields{field{name=mail}}", Trial::Heavy},
    {"FuzzyMatch",
     "from=few lookupfield=city mainstreamfield=city outputmatchfield=r algorithm=levenshtein maximalValue=2",
     Trial::Heavy},
};

/// "a{b=x~y}" is <a><b>x y</b></a>.
std::string to_xml(std::string_view text) {
  std::string xml;
  std::vector<std::string_view> open;
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = text.find_first_of(" {}");
    const std::string_view word = text.substr(0, end);
    const char stop = end == std::string_view::npos ? ' ' : text[end];
    if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
      xml += fmt::format("<{0}>{1}</{0}>", word.substr(0, equals), word.substr(equals + 1));
    }
    if (stop == '{') xml += fmt::format("<{}>", open.emplace_back(word));
    if (stop == '}') {
      xml += fmt::format("</{}>", open.back());
      open.pop_back();
    }
    end = std::min(end, text.size());
  }
  std::replace(xml.begin(), xml.end(), '~', ' ');
  return xml;
}

using Batches = std::vector<Batch>;

/// Writes what the reader wrote, or ten rows of it under the name "few".
class Replay : public WithSettings<NoSettings> {
 public:
  static constexpr StepTraits traits{};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& /*binding*/) override { return batches_->front().fields(); }
  void run(Streams& streams) override {
    if (context().name() == "few") return streams.put(batches_->front().slice(0, 10).extended(output_layout(), {}));
    for (const Batch& batch : *batches_) streams.put(batch.extended(output_layout(), {}));
  }

 private:
  std::shared_ptr<Batches> batches_ = context().execution().shared<Batches>("batches");
};

struct Discard : LogSink {
  void write(const LogLine& /*line*/) override {}
};

class Bench {
 public:
  /// Writes and reads the file.
  Bench(int rows, int more_fields) {
    engine_.registry().add_step("Replay", step_type_of<Replay>);
    constexpr std::array cities{"Oslo", "Lisbon", "Lima", "San Francisco", "Tokyo", "Nairobi", "Paris"};
    std::mt19937 random(1);
    std::string text;
    for (int row = 0; row < rows; ++row) {
      const std::string price = random() % 20 == 0 ? "" : fmt::format("{}.{:02}", random() % 1000, random() % 100);
      text += fmt::format("{},{},{},{},2024-{:02}-{:02},{},user{}@example.org", row, row / 8, random() % 50, price,
                          1 + random() % 12, 1 + random() % 28, cities[random() % cities.size()], random() % 1'000'000);
      for (int field = 0; field < more_fields; ++field) text += fmt::format(",{}", random() % 100'000);
      text += '\n';
    }
    std::string fields =
        "field{name=id type=Integer format=#} field{name=part type=Integer format=#} field{name=count type=Integer "
        "format=#}"
        "field{name=price type=Number format=0.00} field{name=day type=Date format=yyyy-MM-dd} field{name=city "
        "type=String} field{name=mail type=String}";
    for (int field = 0; field < more_fields; ++field) {
      fields += fmt::format("field{{name=f{} type={}}}", field, field % 2 == 0 ? "String" : "Integer format=#");
    }
    reader_ = fmt::format(
        "step{{name=step type=CsvInput filename={} separator=, enclosure=\" header=N lazy_conversion=N fields{{{}}}}}",
        folder_.write("rows.csv", text), fields);
    Trans trans(engine_, flow(reader_, ""));
    trans.on_rows("step", [&](std::size_t /*copy*/, const Batch& batch) { batches_.push_back(batch); });
    run(trans);
  }

  /// The least times of some turns, which alternate so that both meet the same load. Each input counts one reader.
  double ratio(const Trial& trial) {
    std::string steps = fmt::format("step{{name=step type={} {}}}", trial.type, trial.options);
    std::string hops;
    for (const std::string_view input : {"in", "other", "few"}) {
      if (input != "in" && trial.options.find(fmt::format("={}", input)) == std::string_view::npos) continue;
      steps += fmt::format("step{{name={} type=Replay}}", input);
      hops += fmt::format("hop{{from={} to=step}}", input);
    }
    double reading = 1e9;
    double working = 1e9;
    for (int turn = 0; turn < 3; ++turn) {
      reading = std::min(reading, time(flow(reader_, "")));
      working = std::min(working, time(flow(steps, hops)));
    }
    return working / reading / (hops.find("other") != std::string::npos ? 2 : 1);
  }

 private:
  static TransMeta flow(const std::string& steps, const std::string& hops) {
    return TransMeta::from_string(to_xml(fmt::format(
        "transformation{{order{{{} hop{{from=step to=out}}}} {} step{{name=out type=Dummy}}}}", hops, steps)));
  }

  static void run(Trans& trans) {
    if (const Result& result = trans.run(); result.error) throw Error(*result.error);
  }

  double time(const TransMeta& meta) {
    Trans trans(engine_, meta);
    *trans.shared<Batches>("batches") = batches_;
    trans.prepare();
    const std::clock_t start = std::clock();
    run(trans);
    return static_cast<double>(std::clock() - start);
  }

  test::Scratch folder_;
  Engine engine_{{.log_sink = std::make_shared<Discard>()}};
  std::string reader_;
  Batches batches_;
};

int measure(std::span<char*> wanted) {
  Bench narrow(400'000, 0);
  Bench wide(100'000, 43);
  int slow = 0;
  fmt::print("{:22}{:>9}{:>10}\n", "step / reader", "7 fields", "50 fields");
  for (const Trial& trial : trials) {
    const auto names_it = [&](const char* part) { return trial.type.find(part) != std::string_view::npos; };
    if (!wanted.empty() && std::none_of(wanted.begin(), wanted.end(), names_it)) continue;
    try {
      const std::array ratios{narrow.ratio(trial), wide.ratio(trial)};
      const bool is_slow = trial.work == Trial::Columns && std::max(ratios[0], ratios[1]) > 1;
      slow += static_cast<int>(is_slow);
      fmt::print("{:22}{:9.2f}{:10.2f}{}{}\n", trial.type, ratios[0], ratios[1],
                 trial.work == Trial::Heavy ? "  heavy" : "", is_slow ? "  SLOW" : "");
    } catch (const Error& error) {
      ++slow;
      fmt::print("{:22}{}\n", trial.type, error.what());
    }
  }
  return slow == 0 ? 0 : 1;
}

}
}

int main(int count, char** arguments) { return samovar::measure({arguments + 1, arguments + count}); }
