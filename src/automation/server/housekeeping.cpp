#include "automation/server/housekeeping.h"

#include <filesystem>

#include "samovar/error.h"
#include "samovar/sdk/safe_removal.h"

namespace samovar::automation {
namespace {

/// The date of a folder 20270131 or a log etlmas_20270131.log.
std::optional<Day> date_in(std::string_view name) {
  const bool is_log = name.starts_with("etl") && name.ends_with(".log") && name.size() > 13;
  if (is_log) name = name.substr(name.size() - 12, 8);
  return name.size() == 8 ? parse_day(name) : std::nullopt;
}

void purge(Repository& repository, const std::string& folder, std::int64_t days) {
  if (days == 0) return;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    const std::optional<Day> date = date_in(entry.path().filename().string());
    try {
      if (date && *date < repository.now().day - days) remove_tree(entry.path());
    } catch (const Error& error) {
      repository.event(Severity::Low, nullptr, error.what());
    }
  }
}

void purge_history(Database& database, const std::string& system, const std::string& before) {
  // A row that is still under way has no end, or is Pending.
  for (const char* rows : {"ETL_Job_Status WHERE EndTime <> '' AND EndTime",
                           "ETL_Job_Log WHERE EndTime <> '' AND EndTime", "ETL_Record_Log WHERE RecordTime",
                           "ETL_Event WHERE LogTime", "ETL_Received_File WHERE Status <> 'Pending' AND ReceivedTime"}) {
    database.execute(fmt::format("DELETE FROM {} < ? AND ETL_System = ?", rows), {before, system});
  }
}

}

void keep_house(Repository& repository, bool is_primary) {
  const Settings& settings = repository.settings();
  Database& database = repository.database();
  const Day today = repository.now().day;
  for (const auto& [system, data_days, log_days, record_days] :
       database.select<4>("SELECT ETL_System, DataKeepPeriod, LogKeepPeriod, RecordKeepPeriod FROM ETL_Sys")) {
    for (const std::string& area :
         {settings.complete, settings.bypass, settings.corrupt, settings.duplicate, settings.error}) {
      purge(repository, area + "/" + system, to_number(data_days));
    }
    purge(repository, settings.log + "/" + system, to_number(log_days));
    if (is_primary && record_days != "0") purge_history(database, system, iso_date(today - to_number(record_days)));
  }
  for (const std::string& folder : {settings.unknown, settings.corrupt, settings.log}) {
    purge(repository, folder, settings.keep_days);
  }
  if (is_primary && settings.keep_days > 0) purge_history(database, "", iso_date(today - settings.keep_days));
}

}
