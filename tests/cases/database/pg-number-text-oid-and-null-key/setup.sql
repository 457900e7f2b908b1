CREATE TABLE amount (n numeric);
CREATE TABLE stock (code text, qty int);
