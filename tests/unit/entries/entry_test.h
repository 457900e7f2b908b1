#pragma once

#include <gtest/gtest.h>

#include "samovar/job.h"
#include "samovar/sdk/log_text.h"
#include "samovar/testing.h"
#include "support/scratch.h"

namespace samovar::test {

using Names = std::vector<std::string>;

/// "<a>1</a><b>2</b>" from {{"a", "1"}, {"b", "2"}}.
inline std::string tags(std::initializer_list<std::pair<std::string_view, std::string_view>> options) {
  std::string xml;
  for (const auto& option : options) xml += fmt::format("<{0}><![CDATA[{1}]]></{0}>", option.first, option.second);
  return xml;
}

/// A list with one line.
inline std::string line(std::initializer_list<std::pair<std::string_view, std::string_view>> options) {
  return "<fields><field>" + tags(options) + "</field></fields>";
}

/// Runs single job entries in a scratch folder, where relative paths start.
class EntryTest : public testing::Test {
 protected:
  std::unique_ptr<Job> job_of(std::string_view type, std::string_view options) {
    auto job = std::make_unique<Job>(
        engine_,
        JobMeta::from_string(fmt::format(
            "<job><name>test</name><entries><entry><name>START</name><type>SPECIAL</type><start>Y</start></entry>"
            "<entry><name>it</name><type>{}</type>{}</entry></entries><hops><hop><from>START</from><to>it</to>"
            "<enabled>Y</enabled><unconditional>Y</unconditional></hop></hops></job>",
            type, options)));
    job->set_log(log_, LogLevel::Basic);
    job->set_previous_result(previous_);
    job->variables().set("EMPTY", "");
    job->variables().set("java.io.tmpdir", scratch_.path());
    return job;
  }

  Result run(std::string_view type, std::string_view options) {
    log_ = std::make_shared<LogRecorder>(nullptr);
    return job_of(type, options)->run();
  }

  testing::AssertionResult succeeds(std::string_view type, std::string_view options) {
    const bool success = run(type, options).success;
    return testing::AssertionResult(success) << log_->text();
  }

  testing::AssertionResult fails_with(std::string_view message, std::string_view type, std::string_view options) {
    const bool success = run(type, options).success;
    return testing::AssertionResult(!success && log_->text().find(message) != std::string::npos) << log_->text();
  }

  Scratch scratch_;
  Engine engine_{{.base_directory = scratch_.path()}};
  Result previous_;
  std::shared_ptr<LogRecorder> log_ = std::make_shared<LogRecorder>(nullptr);
};

}
