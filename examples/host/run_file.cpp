#include <samovar/trans.h>

int main(int argc, char** argv) try {
  samovar::Engine engine;
  samovar::Trans trans(engine, samovar::TransMeta::from_file(argc > 1 ? argv[1] : "main.ktr"));
  trans.set_parameter("OUTPUT", "cleaned");
  const samovar::Result& result = trans.run();
  if (result.error) throw samovar::Error(*result.error);
} catch (const samovar::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
