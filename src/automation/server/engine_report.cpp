#include "automation/server/engine_report.h"

#include <simdjson.h>

namespace samovar::automation {

RecordCounts read_engine_report(const std::string& path) {
  constexpr std::pair<const char*, const char*> counters[] = {
      {"input", "InputRecord"}, {"output", "OutputRecord"}, {"updated", "UpdatedRecord"}, {"rejected", "ETRecord"}};
  RecordCounts counts;
  try {
    simdjson::dom::parser parser;
    for (const simdjson::dom::element transformation : parser.load(path)["transformations"]) {
      for (const simdjson::dom::element step : transformation["steps"]) {
        for (const auto& [key, column] : counters) counts[column] += std::int64_t(step[key]);
      }
    }
  } catch (const simdjson::simdjson_error&) {
    return {};
  }
  return counts;
}

}
