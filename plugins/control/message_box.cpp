#include "samovar/sdk/entry.h"

namespace samovar {
namespace {

class MessageBox : public JobEntry<NoSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Display msgbox info",
                                      .summary = "Is true and shows nothing, as in Kettle without a screen.",
                                      .keeps_errors = true};
  using JobEntry::JobEntry;

  void run(Result& result) override { result.success = true; }
};

}
}

SAMOVAR_ENTRY("MSGBOX_INFO", samovar::MessageBox);
