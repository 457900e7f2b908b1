#include "samovar/sdk/order_test.h"

namespace samovar {

void OrderTest::declare(Options& options) {
  options.choice("successnumbercondition", kind,
                 {{"equal", Kind::Equal},
                  {"different", Kind::Different},
                  {"smaller", Kind::Less},
                  {"smallequal", Kind::AtMost},
                  {"greater", Kind::Greater},
                  {"greaterequal", Kind::AtLeast},
                  {"between", Kind::Between},
                  {"inlist", Kind::Listed},
                  {"notinlist", Kind::Unlisted}},
                 "The test for a number or a date.");
  options.add("comparevalue", other, "What to compare with; a list is separated by commas.");
  options.add("minvalue", least, "The least value for `between`.");
  options.add("maxvalue", greatest, "The greatest value for `between`.");
}

std::vector<std::string_view> OrderTest::list_items(std::string_view list) {
  std::vector<std::string_view> items = split(list, ',');
  while (!list.empty() && !items.empty() && items.back().empty()) items.pop_back();
  return items;
}

double OrderTest::read_number(std::string_view text) {
  const auto number = parse_double(strip(text));
  if (!number) fail(ErrorKind::Data, "{} is not a number", quote(text));
  return *number;
}

}
