CREATE TABLE one (id int PRIMARY KEY, price numeric(8,2));
CREATE TABLE plain (c int);
CREATE TABLE two (a int, b int, PRIMARY KEY (a, b));
