#include <cstdio>

#include "automation/server/server.h"
#include "cli/process.h"
#include "commands.h"

namespace samovar::etlauto {

void serve(const Given& /*given*/) {
  const auto settings = automation::Settings::from_environment();
  const auto report = [](const std::string& line) { std::fputs((line + "\n").c_str(), stderr); };
  automation::Server server(settings, report);
  // What runs beside the scheduler starts here, on threads and with Operations of its own.
  const cli::SignalWatch signals({[&](int /*signal*/) {
    report("Stopping when the running jobs have ended; a second signal kills them");
    server.stop();
  }});
  server.run();
}

}
