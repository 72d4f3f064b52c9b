-- The tables of every plan test. a.k and b.k hold NULLs, and a.code is a number wherever a.k has a match in b.
CREATE TABLE a (k INTEGER, x INTEGER, y INTEGER, d DOUBLE, code VARCHAR);
INSERT INTO a
SELECT nullif(i % 25, 0), i % 10, i, i % 4, CASE WHEN i % 25 BETWEEN 1 AND 9 THEN CAST(i AS VARCHAR) ELSE 'none' END
FROM range(100) t (i);
CREATE TABLE b (k INTEGER, x INTEGER, y INTEGER);
INSERT INTO b SELECT nullif(i % 10, 0), i % 5, i FROM range(20) t (i);
CREATE TABLE c (id INTEGER PRIMARY KEY, x INTEGER NOT NULL);
INSERT INTO c SELECT i, i % 2 FROM range(5) t (i);
CREATE TABLE big (k INTEGER NOT NULL, y INTEGER NOT NULL);
INSERT INTO big SELECT i % 25, i FROM range(1000) t (i);
-- Both columns have about two rows for each value, but one value of `skewed` has 300.
CREATE TABLE lines AS SELECT i AS y, i // 2 AS even, CASE WHEN i < 300 THEN 0 ELSE i // 2 END AS skewed FROM range(1200) t (i);
