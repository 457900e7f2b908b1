#include <samovar/builder.h>
#include <samovar/feed.h>

using namespace samovar;

int main() {
  TransBuilder flow("large orders");
  flow.step("orders", "Injector")
      .add("fields/field", {{"name", "customer"}, {"type", "String"}})
      .add("fields/field", {{"name", "amount"}, {"type", "Number"}});
  flow.step("large", "FilterRows", {{"condition", "amount > 100"}});
  flow.hops({"orders", "large"});

  Engine engine;
  Trans trans(engine, flow.build());
  trans.on_rows("large", [](std::size_t /*copy*/, const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows(); ++row) fmt::print("{}\n", batch.column(0).value(row).text());
  });
  Feed orders(trans, "orders");
  trans.start();
  orders.push({"Ada", 250.0});
  orders.push({"Grace", 40.0});
  orders.finish();
  return trans.wait().success ? 0 : 1;
}
