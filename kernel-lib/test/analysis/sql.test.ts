import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { SqlService } from "../../src/analysis/sql/sql-service";
import { Geometry } from "../../src/geometry/geometry";
import type { LayerInfo } from "../../src/protocol/result";
import { applyView, valueFilter } from "../../src/protocol/row-filter";
import { type View, WHOLE_VIEW } from "../../src/protocol/view";
import { viewSql } from "../../src/protocol/view-sql";
import { templateQuery } from "../../src/session/analyses/sql";
import { StoreReader } from "../../src/store/store-reader";
import { BigDecimal } from "../../src/values/big-decimal";
import type { Field, ValueType } from "../../src/values/field";
import { decimalKey, sortKey } from "../../src/values/sort-key";
import { Timestamp } from "../../src/values/timestamp";
import { type Row, Unconverted } from "../../src/values/value";
import { folderWith } from "../support/pipelines";
import { allRows, infoOf, storeWith, testDatabase, TIME_ZONE } from "../support/stores";
import { VALUES } from "../support/values";

const seed = Number(process.env.SEED ?? 1);
const service = new SqlService();
const workFolder = folderWith();
let layerCount = 0;

/** A template in which `t` is a table of these rows. */
async function over(
  types: Record<string, ValueType>,
  rows: Row[],
  more: Partial<LayerInfo> = {},
  folder?: string,
) {
  const fields = Object.entries(types).map(([name, type]): Field => ({ name, type }));
  const { store } = await storeWith(fields, rows, { folder });
  const layer = { info: infoOf(fields, rows.length, { id: `sample-${layerCount++}`, ...more }), store };
  const run = async (
    text: string,
    values: Parameters<SqlService["sql"]>[0]["values"] = [],
    signal = new AbortController().signal,
  ) => {
    const answer = await service.sql(
      { text, values, tables: [["t", layer]], timeZone: TIME_ZONE, workFolder },
      { signal, emit() {} },
    );
    const reader = new StoreReader(await testDatabase(), answer.store);
    return {
      ...answer,
      reader,
      types: answer.info.fields.map(({ type }) => type),
      rows: await allRows(reader.scan()),
    };
  };
  const sql = (strings: TemplateStringsArray, ...parts: unknown[]) => {
    const { text, values } = templateQuery(strings, ...parts);
    return run(text, values);
  };
  return { sql, run, layer };
}

const at = (text: string, nanos = 0n) =>
  new Timestamp(Timestamp.fromMillis(Date.parse(text)).epochNanos + nanos);
const NANOS = fc.bigInt(-(3n * 10n ** 18n), 10n ** 17n).map((nanos) => new Timestamp(nanos));
const DAYS = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });

test.each(Object.keys(VALUES) as ValueType[])("every %s comes back as it went in", async (type) => {
  const values = type === "Timestamp" ? NANOS : type === "Date" ? DAYS : VALUES[type];
  const isHeld = (value: unknown) =>
    !(value instanceof Unconverted) &&
    (typeof value !== "string" || value.isWellFormed()) &&
    (!(value instanceof Geometry) || String(value.source).isWellFormed());
  const rows = [
    [null],
    ...fc
      .sample(values, { seed, numRuns: 200 })
      .filter(isHeld)
      .map((value) => [value === 0 ? 0 : value]),
  ];
  const { sql } = await over({ value: type }, rows);
  const answer = await sql`select * from t`;
  expect(answer.types).toEqual([type]);
  // The decimals of a column share one scale.
  const compared = (some: Row[]) => (type === "BigNumber" ? some.map(([value]) => sortKey(value)) : some);
  expect(compared(answer.rows)).toEqual(compared(rows));
  if (type !== "BigNumber") return;
  const keys = await (await testDatabase()).all(`SELECT k0 FROM ${answer.reader.table()}`);
  expect(keys.flat()).toEqual(rows.map(([value]) => value && decimalKey(value as BigDecimal)));
});

test("sums, extremes and times are exact", async () => {
  const { sql } = await over(
    { id: "Integer", price: "BigNumber", area: "Number", day: "Date", name: "String" },
    [
      [
        2n ** 63n - 1n,
        BigDecimal.parse("12345678901234567890.1"),
        1.5,
        new Date("1850-04-30T23:00:00Z"),
        `${"x".repeat(999)}a`,
      ],
      [5n, BigDecimal.parse("-0.02"), 2.5, new Date("2023-12-31T23:00:01Z"), `${"x".repeat(999)}b`],
    ],
  );
  const totals =
    await sql`select sum(id), sum(id) filter (id = 5), sum(price), max(area), right(max(name), 1) from t`;
  expect(totals.types).toEqual(["BigNumber", "Integer", "BigNumber", "Number", "String"]);
  expect(totals.rows[0].map(String)).toEqual([
    "9223372036854775812",
    "5",
    "12345678901234567890.08",
    "2.5",
    "b",
  ]);
  expect((await sql`select max(area) from t`).rows).toEqual([[2.5]]);
  expect((await sql`select year(day), day::date::varchar, day::date as again from t`).rows).toEqual([
    [1850n, "1850-05-01", new Date("1850-04-30T23:00:00Z")],
    [2024n, "2024-01-01", new Date("2023-12-31T23:00:00Z")],
  ]);
  const others =
    await sql`select 0.5 as rowid, [1, 2] as a, {b: 1} as a, interval 1 day, 0.1::float, null, 'POINT(1 2)'::geometry;  -- done`;
  expect(others.types).toEqual(["BigNumber", "JSON", "JSON", "String", "Number", "Integer", "Geometry"]);
  expect(others.rows[0].map(String)).toEqual([
    "0.5",
    "[1,2]",
    '{"b":1}',
    "1 day",
    "0.1",
    "null",
    "POINT (1 2)",
  ]);
  expect((await sql`select * from t where false`).info).toMatchObject({ rowCount: 0, fields: { length: 5 } });
});

test("whole days keep their day and their instant, in summer, in winter and long ago", async () => {
  const days = ["2024-03-30T23:00:00Z", "2024-06-30T22:00:00Z", "1850-04-30T23:00:00Z"].map(
    (text) => new Date(text),
  );
  const { sql } = await over(
    { day: "Date" },
    days.map((day) => [day]),
  );
  expect((await sql`select day, day::varchar from t where day <= ${days[1]}`).rows).toEqual([
    [days[0], "2024-03-31 00:00:00"],
    [days[1], "2024-07-01 00:00:00"],
    [days[2], "1850-05-01 00:00:00"],
  ]);
});

test("nanoseconds that SQL cannot hold fail only the query that uses them", async () => {
  const { sql } = await over({ id: "Integer", time: "Timestamp" }, [[1n, at("2024-10-27T00:30:00Z", 1n)]]);
  await expect(sql`select time from t`).rejects.toThrow('"time" has nanoseconds');
  expect((await sql`select id from t`).rows).toEqual([[1n]]);
});

test("values are bound, and never become SQL", async () => {
  const sly = "x' or 1=1; drop view t; --";
  const time = at("2024-07-01T10:00:00Z", 7n);
  const { sql } = await over({ id: "Integer", name: "String", time: "Timestamp", day: "Date" }, [
    [9007199254740993n, sly, time, new Date("1850-04-30T23:00:00Z")],
    [2n, "a.csv", null, new Date("2024-03-30T23:00:00Z")],
  ]);
  const ids = async (answer: ReturnType<typeof sql>) => (await answer).rows.flat();
  const first = [9007199254740993n];
  expect(
    await ids(sql`select id from t where name = ${sly} and id = ${first[0]} and time = ${time}`),
  ).toEqual(first);
  expect(await ids(sql`select id from t where day = ${new Date("1850-04-30T23:00:00Z")}`)).toEqual(first);
  expect(
    await ids(
      sql`select id from t where day = ${"2024-03-31"} and name is not distinct from ${"a.csv"} limit ${5}`,
    ),
  ).toEqual([2n]);
  expect(
    await ids(sql`select id from t where id in ${[2, 3]} and name in ${["a.csv", null]} and id not in ${[]}`),
  ).toEqual([2n]);
  expect(
    await ids(
      sql`select id from t where regexp_matches(name, '^a\.c\w') and id < ${BigDecimal.parse("2.5")}`,
    ),
  ).toEqual([2n]);
  const many = Array.from({ length: 2000 }, (_, id) => id);
  expect(
    await ids(
      sql`select id from t where day in (${["2024-03-31"]}) and id in ${many} and len(${[1, 0.5]}) = 2`,
    ),
  ).toEqual([2n]);
  await expect(sql`select id from t where name = '${sly}'`).rejects.toThrow("outside quotes");
  expect(() => sql`select ${undefined}`).toThrow("part 1 is undefined");
});

test("it reads nothing else, and writes nothing", async () => {
  const folder = folderWith({ "other.csv": "a\n1\n" });
  const own = join(folder, "[own]");
  mkdirSync(own);
  const { run } = await over({ id: "Integer" }, [[1n]], {}, own);
  expect((await run("from t, range(2)")).rows).toHaveLength(2);
  const before = readdirSync(workFolder);
  const [other, made] = [join(folder, "other.csv"), join(folder, "made")];
  for (const text of [
    `from '${other}'`,
    `from read_csv('${other}')`,
    `select (from glob('${folder}/*'))`,
    "from query('from t')",
  ])
    await expect(run(text)).rejects.toThrow("reads only the tables that it is given");
  for (const text of [
    `copy t to '${made}'`,
    `attach '${made}'`,
    "create table u as from t",
    "set threads = 1",
  ])
    await expect(run(text)).rejects.toThrow("only selects");
  await expect(run("select 1; select 2")).rejects.toThrow("Give one query");
  await expect(run("select 1) union (select 2")).rejects.toThrow("syntax error");
  await expect(run("select nmae\nfrom t")).rejects.toThrow(/"nmae" not found[^]*LINE 1: select nmae/);
  expect([existsSync(made), readdirSync(workFolder)]).toEqual([false, before]);
});

test("it can be cancelled", async () => {
  const { run } = await over({ id: "Integer" }, []);
  await expect(
    run("select sum(hash(range)) from range(1e15::bigint)", [], AbortSignal.timeout(300)),
  ).rejects.toThrow("timeout");
});

test("the answer has the inputs' geometry and doubts, in parts of a bounded size", async () => {
  const { sql } = await over({ shape: "String" }, [["POINT(1 2)"]], {
    geometryFields: [0],
    assumedSrid: 2056,
    streamEnded: false,
    unconvertedCount: 2,
  });
  const { info, store, rows } =
    await sql`select range as id, shape as renamed from t, range(250000) order by id desc`;
  expect(info).toMatchObject({
    geometryFields: [1],
    assumedSrid: 2056,
    streamEnded: false,
    basis: expect.stringContaining("sample: first 1 row"),
  });
  expect(info.notes).toEqual([expect.stringContaining("null for 2 values")]);
  expect([store.parts.length, rows[0][0], rows[245_760][0]]).toEqual([2, 249_999n, 4239n]);
});

test("a view's SQL gives the view's rows", async () => {
  const types = {
    id: "Integer",
    'na"me': "String",
    'Na"me': "Number",
    price: "BigNumber",
    day: "Date",
    ok: "Boolean",
  } as const;
  const cells = fc.tuple(
    fc.constantFrom("Zürich", "aarau", "Aarau", "it's", "a\r\nb", "", "47", null),
    fc.constantFrom(0.1 + 0.2, -47, 1e21, NaN, null),
    fc.constantFrom(BigDecimal.parse("1.50"), BigDecimal.parse("-47.25"), null),
    fc.constantFrom(
      new Date("2024-10-27T00:30:00Z"),
      new Date("2024-10-27T01:30:00.047Z"),
      new Date("1850-04-30T23:00:00Z"),
      null,
    ),
    fc.constantFrom(true, false, null),
  );
  const rows = fc.sample(cells, { seed, numRuns: 40 }).map((values, id): Row => [BigInt(id), ...values]);
  const { run, layer } = await over(types, rows);
  const { fields } = layer.info;
  const filter = fc
    .tuple(fc.nat(5), fc.nat(39), fc.constantFrom("eq", "ne", "lt", "ge", "contains"), fc.boolean())
    .map(([field, row, operator, matchCase]) => {
      const own = { field, ...valueFilter(rows[row][field], fields[field], TIME_ZONE) };
      return own.operator === "eq" && !Number.isNaN(rows[row][field]) ? { ...own, operator, matchCase } : own;
    });
  const views = fc.record({
    filters: fc.array(filter, { maxLength: 2 }),
    search: fc.constantFrom("", "", "47", "AAR", "tru"),
    sort: fc
      .record({ field: fc.nat(5), descending: fc.boolean() })
      .map((key) => [key, { field: 0, descending: false }]),
  });
  for (const view of fc.sample<View>(views, { seed, numRuns: 40 })) {
    const text = `with layer as (from t)\n${viewSql(view, layer.info, [0])}`;
    expect([text, (await run(text)).rows.flat().map(Number)]).toEqual([
      text,
      applyView(view, rows, fields, TIME_ZONE),
    ]);
  }
  expect(viewSql({ ...WHOLE_VIEW, rows: [1] }, layer.info)).toBe(
    "-- Left out: selected only (1 row)\nselect *\nfrom layer",
  );
});
