#include "samovar/log.h"

namespace samovar {

Log::Log(std::shared_ptr<LogSink> sink, LogLevel level, std::string subject)
    : sink_(std::move(sink)), level_(level), subject_(std::move(subject)) {}

void Log::write(LogLevel level, std::string_view message) const {
  if (shows(level)) sink_->write({level, subject_, message});
}

void Log::warning(std::string_view message) const { print(LogLevel::Minimal, "WARNING: {}", message); }

}
