CREATE TABLE one (id int PRIMARY KEY, name varchar(5), price numeric(8,2));
CREATE TABLE plain (c int);
CREATE TABLE two (a int, b int, PRIMARY KEY (a, b));
CREATE TABLE word (code varchar(3) PRIMARY KEY);
