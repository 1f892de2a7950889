/** Each case is a database, statements on it, and the tables whose rows they need. */
export const CASES: Record<string, { setup: string; steps: string[]; copied?: string[] }> = {
  "types, defaults, identity and generated columns": {
    setup: `CREATE SCHEMA "Sales"; CREATE TYPE "Sales".mood AS ENUM ('sad', 'ok'); CREATE TYPE pair AS (a int, b text);
      CREATE DOMAIN positive AS int NOT NULL DEFAULT 7 CHECK (VALUE > 0); CREATE SEQUENCE ticket START 50 INCREMENT 5;
      CREATE FUNCTION twice(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2 * $1'; CREATE EXTENSION citext;
      CREATE TABLE "Sales"."Or der" (id int GENERATED ALWAYS AS IDENTITY (START 10) PRIMARY KEY, gone int, n serial, t bigint DEFAULT nextval('ticket'),
        m "Sales".mood[] DEFAULT '{ok}', p positive, q pair, d int GENERATED ALWAYS AS (twice(p)) STORED, c citext UNIQUE, f float8, b bytea,
        z timestamptz, i interval, v varchar(3) COLLATE "C");
      ALTER TABLE "Sales"."Or der" DROP gone;
      INSERT INTO "Sales"."Or der" (q, c, f, b, z, i) VALUES ((1, E'a\\tb\\n\\\\'), 'Abc', 0.1::float8 + 0.2, '\\x00ff', '2020-06-01 10:00:00.123456+02', '-1 day 2 hours');
      ALTER TABLE "Sales"."Or der" ADD CONSTRAINT old CHECK (p > 7) NOT VALID`,
    steps: [
      `INSERT INTO "Sales"."Or der" (p) VALUES (8), (9)`,
      `INSERT INTO "Sales"."Or der" (p) VALUES (-1)`,
      `INSERT INTO "Sales"."Or der" DEFAULT VALUES`,
      `INSERT INTO "Sales"."Or der" (p, c) VALUES (8, 'ABC')`,
      `INSERT INTO "Sales"."Or der" (p, v) VALUES (8, 'long')`,
      `INSERT INTO "Sales"."Or der" (p, m) VALUES (8, '{glad}')`,
      `SELECT * FROM "Sales"."Or der" ORDER BY id`,
      "SELECT nextval('ticket'), currval('ticket')",
      "B: SELECT last_value FROM ticket",
    ],
  },
  "foreign keys in both directions": {
    setup: `CREATE TABLE land (id int PRIMARY KEY); CREATE TABLE canton (id int PRIMARY KEY, land int REFERENCES land);
      CREATE TABLE town (id int PRIMARY KEY, canton int REFERENCES canton ON DELETE CASCADE ON UPDATE CASCADE);
      CREATE TABLE street (town int REFERENCES town ON DELETE SET NULL); CREATE TABLE law (canton int REFERENCES canton); CREATE TABLE apart (id int);
      INSERT INTO land VALUES (1); INSERT INTO canton VALUES (1, 1), (2, 1), (3, 1); INSERT INTO town VALUES (1, 1), (2, 2);
      INSERT INTO street VALUES (1), (2); INSERT INTO law VALUES (3)`,
    steps: [
      ...[
        "INSERT INTO town VALUES (3, 9)",
        "INSERT INTO town VALUES (3, 2)",
        "DELETE FROM canton WHERE id = 3",
      ],
      ...[
        "DELETE FROM canton WHERE id = 1",
        "UPDATE canton SET id = 5 WHERE id = 2",
        "SELECT * FROM street ORDER BY 1",
      ],
      ...[
        "TRUNCATE canton",
        "DROP TABLE land",
        "SELECT * FROM apart",
        "TRUNCATE land CASCADE",
        "SELECT count(*) FROM law",
      ],
    ],
    copied: ["public.canton", "public.land", "public.law", "public.street", "public.town"],
  },
  "a materialized view that is only refreshed": {
    setup:
      "CREATE TABLE t (id int); CREATE MATERIALIZED VIEW m AS SELECT count(*) AS n FROM t; CREATE UNIQUE INDEX ON m (n)",
    steps: ["INSERT INTO t VALUES (1)", "REFRESH MATERIALIZED VIEW CONCURRENTLY m"],
  },
  "casts of the database's own, and an owner that the copy lacks": {
    setup: `CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE TABLE t (id int, m mood, b boolean); CREATE TABLE yes (word text); INSERT INTO yes VALUES ('ja');
      CREATE CAST (varchar AS mood) WITH INOUT AS IMPLICIT; CREATE CAST (varchar AS int) WITH INOUT AS ASSIGNMENT;
      CREATE FUNCTION affirms(text) RETURNS boolean LANGUAGE sql AS 'SELECT $1 IN (TABLE yes)'; CREATE CAST (text AS boolean) WITH FUNCTION affirms AS ASSIGNMENT`,
    steps: [
      "INSERT INTO t VALUES ('7'::varchar, 'ok'::varchar, 'ja'::text), ('8'::varchar, 'sad'::varchar, 'true'::text)",
      "CREATE CAST (text AS int) WITH INOUT AS ASSIGNMENT",
      "CREATE SCHEMA owned AUTHORIZATION hop",
      "INSERT INTO t (id) VALUES ('9'::text)",
      "SELECT * FROM t WHERE m <> 'ok'::varchar",
    ],
  },
  "only what is needed is copied": {
    setup: `CREATE SCHEMA dw; CREATE TABLE stage (id int PRIMARY KEY); CREATE TABLE dw.stage (id int); CREATE TABLE big (id int); CREATE TABLE w (id int);
      CREATE TABLE side (id int); CREATE TABLE child (id int REFERENCES stage); CREATE VIEW both_ AS SELECT * FROM stage JOIN side USING (id);
      INSERT INTO stage VALUES (1); INSERT INTO dw.stage VALUES (2); INSERT INTO big VALUES (3); INSERT INTO side VALUES (1), (4)`,
    steps: [
      ...[
        "TRUNCATE stage, child",
        "INSERT INTO stage VALUES (4)",
        "SELECT * FROM dw.stage",
        "SELECT * FROM both_",
      ],
      ...["SELECT 'stage', id AS stage FROM big /* stage */", "SELECT * FROM side, big ORDER BY 1"],
      ...[
        "SELECT * FROM (WITH w AS (SELECT 1) SELECT * FROM w, stage) s",
        "CREATE INDEX ON big (id)",
        "ANALYZE big",
      ],
      ...[
        "SELECT * FROM big",
        "GRANT SELECT ON big TO PUBLIC",
        "SET search_path = dw, public",
        "SELECT * FROM stage",
      ],
      ...["B: SELECT * FROM stage", "RESET search_path", "SELECT * FROM stage"],
    ],
    copied: ["public.side"],
  },
  "triggers, rules, functions and views": {
    setup: `CREATE TABLE t (id int, name text); CREATE TABLE log (n serial, what text); CREATE TABLE prefix (p text); CREATE TABLE ruled (id int);
      INSERT INTO prefix VALUES ('x-'); INSERT INTO t VALUES (1, 'old');
      CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE r prefix%ROWTYPE; BEGIN SELECT * INTO r FROM prefix;
        NEW.name := (SELECT p FROM prefix) || NEW.name; INSERT INTO log (what) VALUES (TG_OP); RETURN NEW; END $$;
      CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION stamp();
      CREATE TRIGGER idle BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp(); ALTER TABLE t DISABLE TRIGGER idle;
      CREATE RULE echo AS ON INSERT TO ruled DO ALSO INSERT INTO log (what) VALUES ('rule');
      CREATE VIEW small AS SELECT * FROM t WHERE id < 10 WITH CHECK OPTION; CREATE FUNCTION total() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM small';
      CREATE FUNCTION adds(int) RETURNS int LANGUAGE sql BEGIN ATOMIC INSERT INTO ruled VALUES ($1) RETURNING id; END;
      CREATE PROCEDURE wipe() LANGUAGE plpgsql AS $$ BEGIN DELETE FROM ruled; COMMIT; END $$;
      CREATE AGGREGATE glue(text) (SFUNC = textcat, STYPE = text, INITCOND = '');
      CREATE MATERIALIZED VIEW stale AS SELECT count(*) FROM t; CREATE MATERIALIZED VIEW later AS SELECT * FROM t WITH NO DATA; INSERT INTO t VALUES (2, 'b')`,
    steps: [
      ...[
        "INSERT INTO small VALUES (3, 'c')",
        "INSERT INTO small VALUES (30, 'c')",
        "SELECT total()",
        "SELECT adds(4)",
      ],
      ...[
        "SELECT glue(what ORDER BY n) FROM log",
        "CALL wipe()",
        "SELECT * FROM stale, t ORDER BY id",
        "SELECT * FROM later, t",
      ],
      ...[
        "REFRESH MATERIALIZED VIEW stale",
        "REFRESH MATERIALIZED VIEW later",
        "SELECT * FROM stale",
        "DROP TABLE t",
      ],
      "CREATE OR REPLACE FUNCTION total() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM prefix'",
      "B: SELECT total()",
    ],
  },
  "partitions and inheritance": {
    setup: `CREATE TABLE m (id int, y int NOT NULL, v text DEFAULT 'd', PRIMARY KEY (id, y)) PARTITION BY LIST (y); CREATE INDEX ON m (v);
      CREATE TABLE m1 PARTITION OF m FOR VALUES IN (1); CREATE TABLE m2 PARTITION OF m FOR VALUES IN (2) PARTITION BY RANGE (id);
      CREATE TABLE m2a PARTITION OF m2 DEFAULT; INSERT INTO m VALUES (1, 1), (1, 2); CREATE TABLE r (id int, y int, FOREIGN KEY (id, y) REFERENCES m);
      CREATE TABLE p (id int CHECK (id > 0)); CREATE TABLE c (extra text) INHERITS (p); INSERT INTO p VALUES (1); INSERT INTO c VALUES (2, 'e'); INSERT INTO r VALUES (1, 2)`,
    steps: [
      ...[
        "INSERT INTO m1 VALUES (2, 1)",
        "SELECT * FROM m ORDER BY 1, 2",
        "INSERT INTO m VALUES (1, 2)",
        "INSERT INTO m VALUES (1, 3)",
      ],
      ...[
        "CREATE TABLE m3 PARTITION OF m FOR VALUES IN (3)",
        "UPDATE m SET y = 3 WHERE id = 2",
        "DO $$ BEGIN DELETE FROM m2a; EXCEPTION WHEN foreign_key_violation THEN RAISE 'in use'; END $$",
        "SELECT * FROM m3",
      ],
      ...[
        "INSERT INTO c VALUES (0)",
        "INSERT INTO c VALUES (3)",
        "SELECT * FROM p ORDER BY 1",
        "TRUNCATE ONLY p",
        "SELECT * FROM p ORDER BY 1",
      ],
    ],
  },
  "definitions in scripts": {
    setup: `CREATE SCHEMA old; CREATE TABLE old.t (id int); CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int); CREATE TYPE e AS ENUM ('x');
      CREATE VIEW va AS SELECT * FROM a; INSERT INTO a VALUES (1); INSERT INTO b VALUES (2), (2); CREATE TABLE untouched (id int)`,
    steps: [
      ...[
        "CREATE TABLE a (id int)",
        "CREATE TABLE IF NOT EXISTS a (id int)",
        "CREATE UNIQUE INDEX ON b (id)",
        "ALTER TABLE b ADD name text DEFAULT 'n'",
      ],
      ...[
        "CREATE TABLE a_new AS SELECT * FROM b; ALTER TABLE a RENAME TO a_old; ALTER TABLE a_new RENAME TO a",
        "SELECT * FROM a",
        "SELECT * FROM va",
      ],
      ...[
        "DROP SCHEMA old",
        "DROP SCHEMA old CASCADE",
        "SELECT * FROM old.t",
        "SELECT to_regclass('old.t') IS NULL",
        "DROP TABLE a_old CASCADE",
        "SELECT * FROM va",
      ],
      ...[
        "CREATE SCHEMA fresh; CREATE TABLE fresh.t (LIKE b INCLUDING ALL, kind e); SELECT 1 / 0",
        "SELECT * FROM fresh.t",
        "ALTER TYPE e ADD VALUE 'y'",
        "SELECT 'y'::e",
      ],
      "SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', 'old') ORDER BY 1",
      ...["SELEC 1", "DROP TABLE IF EXISTS never", "COMMENT ON COLUMN b.id IS 'x'"],
    ],
  },
  "DO blocks and SQL that is put together": {
    setup: `CREATE TABLE t1 (id serial, v int); CREATE TABLE t2 (v int); CREATE TABLE t3 (v int); CREATE TABLE t4 (v int); CREATE TABLE never (v int); CREATE TABLE kept (v int);
      INSERT INTO t2 VALUES (5); INSERT INTO t3 VALUES (6); INSERT INTO t4 VALUES (7); INSERT INTO kept VALUES (8);
      CREATE FUNCTION size_of(name text) RETURNS bigint LANGUAGE plpgsql AS $$ DECLARE n bigint; BEGIN EXECUTE 'SELECT count(*) FROM ' || name INTO n; RETURN n; END $$`,
    steps: [
      "DO $$ BEGIN IF false THEN TRUNCATE kept; END IF; END $$",
      `DO $$ BEGIN FOR i IN 2..3 LOOP INSERT INTO t1 (v) VALUES (0);
        BEGIN EXECUTE format('INSERT INTO t1 (v) SELECT v FROM t%s', i); EXCEPTION WHEN OTHERS THEN NULL; END; END LOOP; END $$`,
      ...[
        "SELECT * FROM t1 ORDER BY id",
        "SELECT size_of('t1')",
        "DO $$ BEGIN EXECUTE 'DROP TABLE ' || 't4'; EXECUTE 'CREATE TABLE t5 AS SELECT 1'; END $$",
      ],
      ...[
        "SELECT * FROM t4",
        "SELECT * FROM t5, kept",
        "BEGIN",
        "DO $$ BEGIN EXECUTE 'DELETE FROM t2'; END $$",
        "B: SELECT * FROM t2",
        "ROLLBACK",
        "SELECT * FROM t2",
      ],
    ],
    copied: ["public.kept", "public.t1", "public.t2", "public.t3", "public.t4"],
  },
  "sessions with their own transactions": {
    setup: `CREATE TABLE a (id int PRIMARY KEY, v text); CREATE TABLE b (id int REFERENCES a); CREATE TABLE c (id int); CREATE TABLE d (id int); CREATE TABLE e (id int);
      INSERT INTO a VALUES (1, 'x'), (2, 'y'); INSERT INTO d VALUES (1); INSERT INTO e VALUES (1)`,
    steps: [
      ...[
        "BEGIN",
        "INSERT INTO a VALUES (3, 'z')",
        "UPDATE a SET v = v || '!'",
        "DELETE FROM a WHERE id = 2",
        "B: BEGIN",
        "B: INSERT INTO c VALUES (1)",
      ],
      ...[
        "C: SELECT * FROM a ORDER BY 1",
        "C: INSERT INTO b VALUES (3)",
        "SELECT * FROM a ORDER BY 1",
        "SELECT count(*) FROM c",
        "B: COMMIT",
        "SELECT count(*) FROM c",
      ],
      ...[
        "UPDATE a SET v = v || '?'",
        "C: INSERT INTO c VALUES (2)",
        "ROLLBACK",
        "C: SELECT * FROM a ORDER BY 1",
        "SELECT count(*) FROM c",
      ],
      ...[
        "BEGIN",
        "TRUNCATE d, c",
        "INSERT INTO d VALUES (9)",
        "B: INSERT INTO b VALUES (1)",
        "INSERT INTO a VALUES (1)",
        "B: SELECT * FROM b",
        "SELECT 1",
        "COMMIT",
      ],
      ...[
        "SELECT * FROM d, c ORDER BY 2",
        "BEGIN",
        "SAVEPOINT s",
        "INSERT INTO e VALUES ('x')",
        "ROLLBACK TO s",
        "RELEASE s",
        "INSERT INTO e VALUES (2)",
      ],
      ...[
        "B: BEGIN",
        "B: DELETE FROM b",
        "SELECT * FROM b",
        "B: close",
        "COMMIT",
        "SELECT * FROM e, b ORDER BY 1",
      ],
    ],
  },
  "temporary tables and settings of a session": {
    setup: "CREATE TABLE t (id int, z timestamptz); INSERT INTO t VALUES (1, '2020-01-01 00:00Z')",
    steps: [
      ...[
        "CREATE TEMP TABLE t AS SELECT 5 AS id",
        "B: SELECT id FROM t",
        "B: CREATE TEMP TABLE t (id int)",
        "SELECT * FROM t",
        "B: SELECT * FROM t",
      ],
      ...[
        "INSERT INTO public.t SELECT * FROM t",
        "A: close",
        "SELECT id FROM t ORDER BY 1",
        "SET TIME ZONE 'Asia/Tokyo'",
        "SET app.who = 'me'",
      ],
      ...[
        "SELECT z::text, current_setting('app.who') FROM t ORDER BY id",
        "C: SELECT z::text FROM t ORDER BY id",
        "SELECT set_config('app.who', 'you', false)",
      ],
      ...[
        "C: SELECT id FROM t ORDER BY 1",
        "SELECT current_setting('app.who') FROM t",
        "BEGIN",
        "SET LOCAL search_path = nowhere",
        "SELECT * FROM t",
        "ROLLBACK",
        "SELECT count(*) FROM t",
      ],
    ],
  },
};
