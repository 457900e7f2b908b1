#include <cstdio>

#include "automation/server/server.h"
#include "cli/process.h"
#include "commands.h"
#include "console.h"

namespace samovar::etlauto {

void serve(const Given& /*given*/) {
  const auto settings = automation::Settings::from_environment();
  const auto report = [](const std::string& line) { std::fputs((line + "\n").c_str(), stderr); };
  automation::Server server(settings, report);
  const auto console = start_console(settings, report);
  const cli::SignalWatch signals({[&](int /*signal*/) {
    report("Stopping when the running jobs have ended; a second signal kills them");
    server.stop();
  }});
  server.run();
}

}
