#include "samovar/sdk/step.h"

namespace samovar::script {
namespace {

/// Known by name, so that the refusal can say what to do instead.
class UserDefinedJavaClass : public WithSettings<NoSettings> {
 public:
  static constexpr StepTraits traits{.title = "User defined Java class",
                                     .summary = "Refused before the run: it needs a JVM. Write a plugin instead."};

  UserDefinedJavaClass(const Settings& settings, StepContext& context) : WithSettings(settings, context) { refuse(); }
  void run(Streams& /*streams*/) override { refuse(); }

 private:
  static void refuse() {
    fail(ErrorKind::Unsupported, "UserDefinedJavaClass needs a JVM, which Samovar lacks; write this step as a plugin");
  }
};

}
}

SAMOVAR_STEP("UserDefinedJavaClass", samovar::script::UserDefinedJavaClass);
