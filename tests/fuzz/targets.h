#pragma once

#include <map>
#include <string>
#include <string_view>

namespace samovar::fuzz {

/// Throws an Error for input that it refuses.
using Target = void (*)(std::string_view input);

/// By the name of the folder that holds their seeds.
const std::map<std::string, Target>& targets();
/// libFuzzer must know all instrumented code before it starts.
void load_plugins();

}
