import csv

from .harness import ROOT, ProgramTest


class Examples(ProgramTest):
    def test_orders(self) -> None:
        self.pan(f"-file={ROOT}/examples/orders/clean_orders.ktr")
        self.assertEqual(self.read("out/clean.csv").splitlines(), [
            "order_id,ordered,customer,product,quantity,unit_price,status",
            '1001,2024-01-02,Alder Books,"Black tea, 250 g",12,4.90,shipped',
            '1002,2024-01-02,Café Birke,"Samovar, 3 l",1,189.00,shipped',
            '1004,2024-01-03,Dune; Sons & Co,"Green tea, 100 g",6,7.40,open',
            '1006,2024-01-05,Fir Lodge,"Samovar, 7 l",2,1249.50,shipped',
            '1008,2024-01-08,Café Birke,"Black tea, 250 g",30,4.90,open',
            '1010,2024-01-09,Elm Bakery,"Green tea, 100 g",10,7.40,shipped',
        ])
        rejects = list(csv.DictReader(self.read("out/rejects.csv").splitlines()))
        self.assertEqual([(row["order_id"], row["bad_field"]) for row in rejects],
                         [("1005", "quantity"), ("1007", "ordered"), ("1009", "unit_price")])
        for row in rejects:
            self.assertIn(row[row["bad_field"]], row["reason"])

    def test_star_schema_twice(self) -> None:
        for _ in range(2):
            self.finish(self.start("kitchen", f"-file={ROOT}/examples/star-schema/warehouse.kjb", "-param:OUTPUT=dw"))
            self.assertEqual(self.read("dw/revenue.csv").splitlines(), [
                "city,category,revenue", "Bremen,Kettles,189.00", "Bremen,Tea,147.00", "Leeds,Tea,157.30",
                "York,Kettles,2499.00", "York,Tea,44.40"])
