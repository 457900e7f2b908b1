#pragma once

#include <cstddef>

/// What the process may use: the machine's, or its cgroup's if that is less.
namespace samovar {

std::size_t usable_memory();
std::size_t usable_cores();

}
