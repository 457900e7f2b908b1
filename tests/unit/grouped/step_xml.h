#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "samovar/testing.h"

namespace samovar::test {

using Rows = std::vector<Row>;

inline std::string tag(const std::string& name, const std::string& content) {
  return "<" + name + ">" + content + "</" + name + ">";
}

/// <list><field><name>...</name></field>...</list>
inline std::string named_fields(const std::string& list, const std::vector<std::string>& names) {
  std::string xml;
  for (const std::string& name : names) xml += tag("field", tag("name", name));
  return tag(list, xml);
}

struct AggregateXml {
  std::string type, subject, argument{};
};

/// The options of Group by, Memory group by and Analytic query. A result is named as its type.
inline std::string grouping(const std::vector<std::string>& keys, const std::vector<AggregateXml>& aggregates) {
  std::string xml;
  for (const AggregateXml& one : aggregates) {
    xml += tag("field", tag("aggregate", one.type) + tag("subject", one.subject) + tag("type", one.type) +
                            tag("valuefield", one.argument));
  }
  return named_fields("group", keys) + tag("fields", xml);
}

/// The options of a Stream lookup of the field v by the key k in the step "table".
inline std::string lookup_of_v(const std::string& type, const std::string& default_text) {
  return tag("from", "table") +
         tag("lookup", tag("key", tag("name", "k") + tag("field", "k")) +
                           tag("value", tag("name", "v") + tag("default", default_text) + tag("type", type)));
}

/// A flow in which "in" feeds the step "it".
inline TestFlow& with_step(TestFlow& flow, const Batch& input, const std::string& type, const std::string& options) {
  return flow.source("in", input).step("it", type, options).hop("in", "it");
}

inline Rows output_of(TestFlow& flow) {
  EXPECT_TRUE(flow.run().success) << flow.log();
  return flow.rows("it");
}

}
