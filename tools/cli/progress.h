#pragma once

#include <string>
#include <vector>

#include "samovar/trans.h"

namespace samovar::cli {

class Console;

/// A table with a line for each step: rows, rate and, for files, percent. Steps that have ended come last.
std::vector<std::string> progress_table(const std::vector<StepStatus>& copies);

/// On a terminal, keeps that table up to date until every step has ended. Elsewhere it returns at once.
void show_progress(Trans& trans, Console& console);

}
