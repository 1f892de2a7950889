import fc from "fast-check";
import { keysOf, tableInput, tableOutput } from "../../support/databases";
import { grid } from "../../support/pipelines";
import { oneOf } from "./arbitraries";
import type { Case } from "./case";

export type Kind = "POSTGRESQL" | "MARIADB" | "MYSQL" | "SQLITE" | "DuckDB";

/** A case that works on a database of its own, through the connection "db". */
export interface DatabaseCase extends Case {
  setup: string[];
  /** The tables to compare afterwards. */
  tables?: string[];
  attributes?: Record<string, string>;
}

/** Column types, each with a value. */
const COMMON_TYPES = {
  smallint: "-32768",
  integer: "2147483647",
  bigint: "9007199254740993",
  "decimal(10,2)": "12345678.91",
  "decimal(18,0)": "123456789012345678",
  "decimal(30,10)": "12345678901234567890.0123456789",
  "double precision": "0.1",
  real: "1.5",
  "varchar(20)": "'Zürich ''😀'''",
  "char(5)": "'ab'",
  text: "''",
  boolean: "true",
  date: "'2024-03-31'",
  time: "'12:34:56'",
};
const MYSQL_TYPES = {
  tinyint: "-128",
  "tinyint unsigned": "255",
  "smallint unsigned": "65535",
  "mediumint unsigned": "16777215",
  "int unsigned": "4294967295",
  "bigint unsigned": "18446744073709551615",
  "decimal(5,2) unsigned": "1.5",
  float: "0.1",
  "double(10,3)": "1.2345",
  "datetime(6)": "'2024-10-27 02:30:00.123456'",
  datetime: "'1500-02-20 01:02:03'",
  "timestamp(3) null": "'2024-07-01 12:00:00.5'",
  "time(3)": "'01:02:03.456'",
  year: "2024",
  "bit(1)": "1",
  blob: "x'00ff'",
  "varbinary(4)": "x'00ff'",
  "binary(2)": "x'00ff'",
  json: `'{"a": 1.50}'`,
  "enum('a','bc')": "'bc'",
  longtext: "'long'",
  uuid: "'123e4567-e89b-12d3-a456-426614174000'",
  double: "1.5e20",
  tinytext: "'tiny'",
  mediumtext: "'medium'",
  geometry: "ST_GeomFromText('POINT(1 2)')",
};
const OWN_TYPES: Record<Kind, Record<string, string>> = {
  POSTGRESQL: {
    numeric: "1.2300",
    "numeric(3,3)": "0.123",
    float4: "0.1",
    oid: "4294967295",
    money: "12.5",
    timestamp: "'2024-10-27 02:30:00.123456'",
    "timestamp(0)": "'1500-02-20 01:02:03'",
    timestamptz: "'2024-07-01 12:00:00.000001+05'",
    "time(3)": "'01:02:03.456'",
    timetz: "'12:00:00+05'",
    bytea: "'\\x00ff'",
    "bit(1)": "'1'",
    json: `'{"a": 1.50}'`,
    jsonb: `'{"b": [1, 2]}'`,
    uuid: "'123e4567-e89b-12d3-a456-426614174000'",
    inet: "'10.0.0.1'",
    interval: "'1 day 2 hours'",
    "int[]": "'{1,2}'",
    name: "'n'",
    '"char"': "'c'",
    xml: "'<a/>'",
  },
  MARIADB: MYSQL_TYPES,
  MYSQL: MYSQL_TYPES,
  SQLITE: {
    int: "5000000000",
    tinyint: "1",
    numeric: "1.25",
    "numeric(10,2)": "3",
    float: "1e300",
    datetime: "'2024-10-27 02:30:00.123'",
    date: "'2024-03-31 00:00:00'",
    timestamp: "'2024-07-01 12:00:00.123456+05:00'",
    DATE: "1711843200000",
    blob: "x'4142'",
    "": "2.5",
    uuid: "'123e4567-e89b-12d3-a456-426614174000'",
    json: `'{"a": 1.50}'`,
    clob: "'text'",
  },
  DuckDB: {
    tinyint: "-128",
    utinyint: "255",
    usmallint: "65535",
    uinteger: "4294967295",
    ubigint: "18446744073709551615",
    hugeint: "-170141183460469231731687303715884105727",
    float: "0.1",
    double: "1234567.125",
    timestamp: "'2024-07-01 02:30:00.123456'",
    timestamp_ns: "'2024-07-01 02:30:00.123456789'",
    timestamp_s: "'2024-07-01 02:30:00'",
    timestamp_ms: "'2024-07-01 02:30:00.123'",
    timestamptz: "'2024-07-01 12:00:00.5+05'",
    blob: "'\\x00\\xFF'",
    uuid: "'123e4567-e89b-12d3-a456-426614174000'",
    json: `'{"a": 1.50}'`,
    interval: "'1 day 2 hours'",
    "enum('a','bc')": "'bc'",
  },
};

/** What Hop fails on before 2.20. */
const UNREADABLE: Partial<Record<Kind, [string, string][]>> = {
  SQLITE: [
    ["date", "'2024-03-31'"],
    ["timestamp", "'2024-07-01T12:00:00.123456789+05:00'"],
  ],
  DuckDB: [["time", COMMON_TYPES.time]],
};

const PEOPLE = [
  "CREATE TABLE t (id integer PRIMARY KEY, name varchar(10), team integer, score decimal(6,2))",
  "INSERT INTO t VALUES (1, 'Ann', 1, 1.25), (2, ' Bob ', 1, 2.5), (3, NULL, 2, NULL), (4, 'ann', NULL, 0.75)",
];
const ROWS = grid(
  ["id:Integer", "name", "team:Integer"],
  [
    [1, "Ann", 1],
    [2, "O'Neil\\", null],
    [7, null, 2],
    [8, "New", 9],
  ],
);
export const ERRORS = {
  hops: ["Rows > Do > Good", "Do > Bad"],
  errors: [
    {
      source_transform: "Do",
      target_transform: "Bad",
      descriptions_valuename: "why",
      fields_valuename: "where",
      codes_valuename: "code",
    },
  ],
  opaque: ["why"],
};

export function on(
  Do: DatabaseCase["transforms"][string],
  more: Partial<DatabaseCase> = {},
  Rows = ROWS,
): DatabaseCase {
  const ends = more.errors && { Good: { type: "Dummy" }, Bad: { type: "Dummy" } };
  return {
    setup: PEOPLE,
    tables: ["t"],
    transforms: { Rows, Do: { connection: "db", ...Do }, ...ends },
    ...more,
  };
}

const reading = (sql: string, settings = {}): DatabaseCase => ({
  setup: PEOPLE,
  transforms: { Read: tableInput(sql, settings) },
});
const keyed = (type: string, keys: string[], settings = {}) => ({
  type,
  commit: 100,
  lookup: {
    table: "t",
    key: keysOf(...keys),
    value: ["id", "name", "team"]
      .slice(type === "Update" ? 1 : 0)
      .map((name) => ({ name, rename: name, update: name !== "id" })),
  },
  ...settings,
});
const script = (sql: string, settings = {}) => ({
  type: "ExecSql",
  sql,
  ...{ insert_field: "inserted", update_field: "updated", delete_field: "deleted", read_field: "read" },
  ...settings,
});
const argumentsOf = (...names: string[]) => ({
  execute_each_row: true,
  arguments: { argument: names.map((name) => ({ name })) },
});

export function fixedCases(kind: Kind): Record<string, DatabaseCase> {
  const types = Object.entries({ ...COMMON_TYPES, ...OWN_TYPES[kind] }).filter(
    ([type]) => kind !== "DuckDB" || type !== "time",
  );
  const create = (table: string, list = types) =>
    `CREATE TABLE ${table} (k integer, ${list.map(([type], index) => `c${index} ${type}`)})`;
  const typed = (list = types) => [
    create("a", list),
    `INSERT INTO a VALUES (1, ${list.map(([, value]) => value)})`,
    "INSERT INTO a (k) VALUES (2)",
  ];
  // Hop cannot write these back as it reads them.
  const unwritable = /^(money|inet|oid|bit|interval|int\[|xml|year|geometry|time(tz|\(|$))/;
  const writable = types.filter(([type]) => !unwritable.test(type));
  const copying = (attributes = {}, list = writable): DatabaseCase => ({
    setup: [...typed(list), create("b", list)],
    tables: ["b"],
    attributes,
    transforms: { Read: tableInput("SELECT * FROM a ORDER BY k"), Write: tableOutput("b") },
  });
  const alone = (what: string, list: typeof types, caseOf: (list: typeof types) => DatabaseCase) =>
    Object.fromEntries(
      list.map((column) => [`"${column[0]}", ${what}`, { ...caseOf([column]), fails: "maybe" as const }]),
    );
  const one = grid(["id:Integer"], [[1]]);
  const join = (sql: string, settings = {}) => ({
    type: "DBJoin",
    connection: "db",
    sql,
    parameter: { field: { name: "id" } },
    ...settings,
  });
  const serial = kind === "POSTGRESQL" ? "serial" : kind === "SQLITE" ? "integer" : "integer AUTO_INCREMENT";
  const clashing = grid(
    ["id:Integer", "name"],
    [
      [5, "a"],
      [1, "b"],
      [6, "c"],
    ],
  );
  const fresh = grid(
    ["id:Integer", "name"],
    [
      [5, "a"],
      [6, ""],
      [7, "c"],
    ],
  );
  return {
    "every type": { setup: typed(), transforms: { Read: tableInput("SELECT * FROM a ORDER BY k") } },
    "every type, nulls first": {
      setup: typed(types.filter(([type]) => kind !== "SQLITE" || !/^(|uuid|time)$/.test(type))),
      transforms: { Read: tableInput("SELECT * FROM a ORDER BY k DESC") },
    },
    "every type in a join": {
      setup: typed(
        kind === "SQLITE"
          ? types.filter(([type]) => /^(integer|text|varchar|real|datetime)/.test(type))
          : types,
      ),
      transforms: { Rows: one, Join: join("SELECT * FROM a WHERE k = ?") },
    },
    "every type, copied": copying(),
    // Where Hop may fail on one type, that has a case of its own, so that the others are still compared.
    ...alone(
      "copied",
      types.filter((column) => !writable.includes(column)),
      (list) => copying({}, list),
    ),
    ...alone("nulls first", kind === "SQLITE" ? types : [], (list) => ({
      setup: typed(list),
      transforms: { Read: tableInput("SELECT * FROM a ORDER BY k DESC") },
    })),
    ...alone("in a join", kind === "SQLITE" ? types : [], (list) => ({
      setup: typed(list),
      // Hop remembers a query's fields by its text, from case to case.
      transforms: {
        Rows: one,
        Join: join(`SELECT * FROM a /* ${list[0].join(" ").replace(/\W/g, "_")} */ WHERE k = ?`),
      },
    })),
    "without native types": copying({ SUPPORTS_BOOLEAN_DATA_TYPE: "N", SUPPORTS_TIMESTAMP_DATA_TYPE: "N" }, [
      [kind === "MYSQL" || kind === "MARIADB" ? "datetime(3)" : "timestamp", "'2024-07-01 12:00:00.123'"],
    ]),
    expressions: reading(
      "SELECT count(*) AS n, sum(id) AS total, avg(id) AS mean, max(name) AS m, min(score) * 2 AS s, 'x' AS x, 1.5 AS d, 1 AS n FROM t -- ?",
    ),
    "a limit": reading("SELECT id FROM t ORDER BY id DESC", { limit: 2 }),
    "no rows": reading("SELECT id, name FROM t WHERE id < 0"),
    "a missing table": { ...reading("SELECT * FROM absent"), fails: true },
    "specified fields": reading("SELECT * FROM t ORDER BY id", {
      specify_fields: true,
      fields: {
        field: [
          { name: "SCORE", type: "String" },
          { name: "id", type: "Number", format: "0.0", length: 4, precision: 1 },
        ],
      },
    }),
    "parameters from all rows": on(
      tableInput("SELECT * FROM t WHERE id IN (?, ?) AND '?' <> '' ORDER BY id", { lookup: "Rows" }),
      {},
      grid(["id:Integer"], [[1], [2]]),
    ),
    "named parameters for each row": {
      fails: true,
      ...on(
        tableInput("SELECT id, name FROM t WHERE id >= { id } OR name = {NAME} ORDER BY id", {
          lookup: "Rows",
          execute_each_row: true,
          use_named_parameters: true,
        }),
      ),
    },
    "a hop that only makes it wait": on(tableInput("SELECT id FROM t ORDER BY id")),
    "each row of no named input": {
      setup: PEOPLE,
      transforms: {
        Rows: ROWS,
        Read: tableInput("SELECT id FROM t WHERE id = 1", { execute_each_row: true }),
        Keep: { type: "SelectValues", fields: { field: { name: "id" } } },
      },
    },
    ...Object.fromEntries(
      (UNREADABLE[kind] ?? []).map((column) => [
        `an unreadable ${column[0]}`,
        { setup: typed([column]), transforms: { Read: tableInput("SELECT * FROM a") }, fails: true },
      ]),
    ),
    "an outer join with a limit": on(
      join("SELECT id, name FROM t WHERE id >= ? ORDER BY id", {
        outer_join: true,
        rowlimit: 2,
        cache: true,
      }),
    ),
    "a lookup with errors": on(
      { type: "DBLookup", lookup: { table: "t", key: keysOf("id = id"), value: { name: "name" } } },
      ERRORS,
    ),
    "a lookup of nulls": on({
      type: "DBLookup",
      cache: true,
      lookup: { table: "t", key: keysOf("name IS NULL", "team = team"), value: { name: "id" } },
    }),
    "truncate and insert": on(tableOutput("t", { truncate: true, commit: 3 })),
    "truncate without rows": on(tableOutput("t", { truncate: true }), {}, grid(["id:Integer"], [])),
    "keep the table without rows": on(
      tableOutput("t", { truncate: true, only_when_have_rows: true }),
      {},
      grid(["id:Integer"], []),
    ),
    "specified columns": on(
      tableOutput("t", {
        specify_fields: true,
        fields: {
          field: [
            { column_name: "ID", stream_name: "id" },
            { column_name: "score", stream_name: "n" },
          ],
        },
      }),
      {},
      grid(
        ["id:Integer", { name: "n", type: "Number", precision: 1, format: "0.00" }],
        [
          [5, "0.25"],
          [6, "0.35"],
        ],
      ),
    ),
    "a failure rolls back": on(tableOutput("t", { use_batch: false }), { fails: true }, clashing),
    "a failure keeps what was committed": on(
      tableOutput("t", { commit: 1, use_batch: false }),
      { fails: true },
      clashing,
    ),
    "a table name in a field": on(
      tableOutput("", { tablename_in_field: true, tablename_field: "target" }),
      {},
      grid(["target", "id:Integer"], [["t", 9]]),
    ),
    "commits are counted for each table": {
      setup: ["x", "y"].map((table) => `CREATE TABLE ${table} (id integer PRIMARY KEY)`),
      tables: ["x", "y"],
      fails: true,
      transforms: {
        Rows: grid(
          ["target", "id:Integer"],
          [..."xyxyy"].map((table, at) => [table, Math.min(at, 3)]),
        ),
        Write: tableOutput("", {
          tablename_in_field: true,
          tablename_field: "target",
          commit: 2,
          use_batch: false,
        }),
      },
    },
    "a lookup with IS NOT NULL": on(
      {
        type: "DBLookup",
        connection: "db",
        lookup: {
          table: "t",
          orderby: "id",
          key: keysOf("id = id", "name IS NOT NULL"),
          value: { name: "name", rename: "found" },
        },
      },
      { fails: true },
    ),
    "insert or update": on(keyed("InsertUpdate", ["id = id"])),
    "insert only": on(keyed("InsertUpdate", ["id = id"], { update_bypassed: true, commit: 0 })),
    "update with a flag": on(
      keyed("Update", ["team = ~NULL team"], { error_ignored: true, ignore_flag_field: "found" }),
    ),
    "update with errors": on(keyed("Update", ["id = id", "team IS NOT NULL"]), ERRORS),
    "update of a missing key": on(keyed("Update", ["id = id"]), { fails: true }),
    "update in batches, without lookup": on(
      keyed("Update", ["id BETWEEN team id"], { skip_lookup: true, use_batch: true }),
    ),
    delete: on(keyed("Delete", ["id <= id", "name LIKE name"])),
    "a script": {
      ...reading(""),
      tables: ["t"],
      transforms: {
        Do: script(
          "INSERT INTO t (id, name) VALUES (9, ';'); -- a;b\nUPDATE t SET team = 5 WHERE id < 3; /* c */ DELETE FROM t WHERE id = 4; SELECT * FROM t",
          { connection: "db" },
        ),
      },
    },
    "a script before all else": {
      setup: [],
      tables: ["made"],
      hops: ["Rows > Write", "Make > Done"],
      transforms: {
        Rows: fresh,
        Write: tableOutput("made"),
        Make: script("CREATE TABLE made (id integer, name text)", { connection: "db" }),
        Done: { type: "Dummy" },
      },
    },
    "a script with bound arguments": on(
      script("UPDATE t SET name = ? WHERE id = ?", { ...argumentsOf("name", "id"), set_params: true }),
    ),
    "a script with written arguments": on(
      script("INSERT INTO t (id, name) VALUES (?, '<?>')", argumentsOf("id", "name")),
      ERRORS,
      clashing,
    ),
    "a script with quoted arguments": on(
      script("INSERT INTO t (id, name) VALUES (?, ?)", { ...argumentsOf("id", "name"), quoteString: true }),
      {},
      fresh,
    ),
    ...(kind !== "DuckDB" && {
      "rejected rows": on(
        tableOutput("t", { use_batch: kind === "POSTGRESQL" || kind === "MYSQL" }),
        ERRORS,
        clashing,
      ),
      "generated keys": on(
        tableOutput("g", { return_keys: true, return_field: "made" }),
        { setup: [`CREATE TABLE g (id ${serial} PRIMARY KEY, name text)`], tables: ["g"] },
        grid(["name"], [["a"], ["b"]]),
      ),
      "ignored errors": on(tableOutput("t", { use_batch: false, ignore_errors: true }), {}, clashing),
    }),
    ...(kind === "POSTGRESQL" && {
      "a sequence": on(
        { type: "Sequence", use_database: true, seqname: "Seq", valuename: "next" },
        { setup: ["CREATE SEQUENCE seq START 9007199254740993"], tables: [] },
      ),
      "the case of names": on(
        tableOutput("Mixed"),
        { setup: ['CREATE TABLE mixed (town text, "Name" text, "A b" text)'], tables: ["mixed"] },
        grid(["Town", "Name", "A b"], [["a", "b", "c"]]),
      ),
    }),
    ...(kind === "MYSQL" && {
      "a server time zone": {
        ...copying({ "EXTRA_OPTION_MYSQL.serverTimezone": "America/New_York" }, [
          ["datetime", "'2024-07-01 12:00:00'"],
          ["date", "'2024-07-01'"],
        ]),
      },
    }),
  };
}

const small = fc.option(fc.integer({ min: 0, max: 5 }), { freq: 5 });
const rows = fc
  .array(fc.tuple(fc.integer({ min: 0, max: 6 }), oneOf("Ann", "ann", " Bob ", "A%", null), small), {
    minLength: 3,
    maxLength: 8,
  })
  .map((lines) => grid(["id:Integer", "name", "team:Integer"], lines));
const key = oneOf(
  "id = id",
  "team = team",
  "name = name",
  "id < id",
  "team <= team",
  "team > id",
  "team >= team",
  "team <> team",
);
const lastKey = oneOf([], [], ["id BETWEEN team id"], ["name LIKE name"], ["team IS NOT NULL"]);
const keys = fc.tuple(fc.array(key, { minLength: 1, maxLength: 2 }), lastKey).map((parts) => parts.flat());

const lookup = fc.record({
  type: oneOf("DBLookup"),
  cache: fc.boolean(),
  cache_load_all: fc.boolean(),
  lookup: fc.record({
    table: oneOf("t"),
    orderby: oneOf("id", "id DESC"),
    fail_on_multiple: oneOf(false, false, false, true),
    eat_row_on_failure: oneOf(false, false, true),
    key: keys.map((list) => keysOf(...list)),
    value: fc.tuple(
      fc.record({
        name: oneOf("name"),
        rename: oneOf("found", undefined),
        default: oneOf(" ? ", undefined),
        type: oneOf("String", undefined),
        trim_type: oneOf("none", "both"),
      }),
      fc.record({ name: oneOf("id"), default: oneOf("-1", undefined), type: oneOf("Integer", undefined) }),
    ),
  }),
});
const change = fc
  .tuple(
    oneOf("Update", "Delete"),
    keys,
    fc.record({
      commit: oneOf(0, 2, 100),
      use_batch: fc.boolean(),
      skip_lookup: fc.boolean(),
      error_ignored: oneOf(true),
    }),
  )
  .map(([type, list, settings]) => keyed(type, list, settings));
const upsert = fc
  .record({ commit: oneOf(0, 2), update_bypassed: fc.boolean() })
  .map((settings) => keyed("InsertUpdate", ["id = id"], settings));
const query = fc.record({
  type: oneOf("DBJoin"),
  sql: oneOf("SELECT id, name FROM t WHERE team >= ? OR name = ? ORDER BY id"),
  parameter: oneOf({ field: [{ name: "team" }, { name: "name" }] }),
  outer_join: fc.boolean(),
  rowlimit: oneOf(0, 1, 2),
  cache: fc.boolean(),
});

export const generatedCase = fc
  .tuple(fc.oneof(lookup, lookup, lookup, change, change, upsert, query), rows)
  .map(([transform, input]) => on(transform, {}, input));
