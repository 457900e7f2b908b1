DROP TABLE IF EXISTS fact_sale;
DROP TABLE IF EXISTS dim_customer;
DROP TABLE IF EXISTS dim_product;

CREATE TABLE dim_customer (
  customer_key INTEGER PRIMARY KEY,
  version INTEGER,
  valid_from DATETIME,
  valid_to DATETIME,
  customer TEXT,
  city TEXT
);
CREATE INDEX dim_customer_by_name ON dim_customer (customer);

CREATE TABLE dim_product (
  product_key INTEGER PRIMARY KEY,
  product TEXT,
  category TEXT,
  UNIQUE (product, category)
);

CREATE TABLE fact_sale (
  sale_id INTEGER PRIMARY KEY,
  sold DATETIME,
  customer_key INTEGER REFERENCES dim_customer,
  product_key INTEGER REFERENCES dim_product,
  quantity INTEGER,
  amount DECIMAL(12, 2)
);
