import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Batch } from "../../src/columns/batch";
import { compare } from "../../src/analysis/diff/compare";
import { readFileSide } from "../../src/analysis/diff/file-side";
import { GeometryFields } from "../../src/capture/geometry-fields";
import { Geometry } from "../../src/geometry/geometry";
import { readGeometry } from "../../src/geometry/read";
import { toWkb } from "../../src/geometry/write";
import { exportRows } from "../../src/query/export/export-rows";
import { BigDecimal } from "../../src/values/big-decimal";
import { type Field, VALUE_TYPES, type ValueType } from "../../src/values/field";
import { parseLocalTime } from "../../src/values/local-time";
import { Timestamp } from "../../src/values/timestamp";
import { type Row, Unconverted, type Value } from "../../src/values/value";
import { saved } from "../support/geodata";
import { folderWith } from "../support/pipelines";
import { infoOf, storeWith, testDatabase } from "../support/stores";
import { VALUES } from "../support/values";

const FORMATS = ["csv", "jsonl", "parquet", "gpkg", "geojson", "fgb"];
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const SEED = Number(process.env.FUZZ_SEED ?? 14);
const oneOf = fc.constantFrom;
const { signal } = new AbortController();

interface Stream {
  fields: Field[];
  rows: Row[];
  timeZone?: string;
  assumedSrid?: number;
}

function infoFor({ fields, rows, timeZone = "Europe/Zurich", assumedSrid }: Stream) {
  const geometry = new GeometryFields(fields);
  geometry.observe(Batch.ofRows(rows));
  return infoOf(fields, rows.length, { geometryFields: geometry.positions, timeZone, assumedSrid });
}

async function exportOf(stream: Stream, ending: string) {
  const path = join(folderWith(), `rows.${ending}`);
  async function* batches() {
    yield stream.rows;
  }
  await exportRows({ info: infoFor(stream), batches, path, database: await testDatabase() });
  return path;
}

/** What `--check` would complain of. */
async function differences(stream: Stream, path: string, key: string[] = [], isFileFirst = false) {
  const { folder, parts } = (await storeWith(stream.fields, stream.rows)).store;
  const own = { info: infoFor(stream), store: { folder, fields: stream.fields, parts } };
  const workFolder = folderWith();
  const { layer, filed } = await readFileSide({ path, options: {}, like: own.info, workFolder }, signal);
  const layers = isFileFirst ? { before: layer, after: own } : { before: own, after: layer };
  const found = await compare(
    { layers, filed, key, ignore: [], tolerance: 0, prefix: "", workFolder },
    signal,
  );
  const counts = { removed: found.unmatched.before, added: found.unmatched.after, changed: found.changed };
  return [
    ...Object.entries(counts).flatMap(([kind, of]) =>
      of?.info.rowCount ? [`${of.info.rowCount} ${kind}`] : [],
    ),
    ...found.schemaChanges.map(({ field, change }) => `${field} ${change}`),
  ];
}

const TEXTS = [
  ...[
    " a",
    "a ",
    "  ",
    "\t",
    "a\r\nb\n",
    '"',
    'a,"b";c',
    "\x1a",
    "sep=;",
    "Total",
    "# note",
    "null",
    "NaN",
    "n/a",
  ],
  ...[
    "007",
    "1.50",
    "1,5",
    "1.234",
    "1e5",
    "-0",
    "+41",
    "9007199254740993",
    "true",
    "TRUE",
    "#DIV/0!",
    "[1]",
  ],
  ...["2024-01-01", "01.02.2024", "01/02/2024", "2024-01-01T00:00:00+01:00", `7°30'00"E`],
  ...["=1+1", "'=1+1", "''=1", "-x", " @a", "\n=a", "a;=b", "a;'=b", "a\t-b(", "'"],
];
const SHAPES = [
  ...[
    "POINT (7.5 47.25)",
    "point(2600000.125 1200000)",
    "POINT Z (1 2 3)",
    "POINT M (1 2 9)",
    "POINT ZM (1 2 3 4)",
  ],
  ...[
    "POINT EMPTY",
    "POINT Z EMPTY",
    "POLYGON M EMPTY",
    "GEOMETRYCOLLECTION EMPTY",
    "MULTIPOINT (EMPTY, (1 2))",
  ],
  ...["POLYGON ((0 0, 0 9, 9 9, 0 0), (1 5, 4 8, 1 8, 1 5))", "POLYGON ((0 0, 9 0, 9 9, 0 0))"],
  ...["POLYGON ((0 0, 1 1, 2 2, 0 0))", "MULTIPOLYGON ZM (((0 0 1 5, 0 9 2 6, 9 9 3 7, 0 0 1 5)))"],
  ...[
    "LINESTRING Z (0 0 1, 1 1 NaN)",
    "MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))",
    "CIRCULARSTRING (0 0, 1 1, 2 0)",
  ],
  ...["CURVEPOLYGON Z (CIRCULARSTRING Z (0 0 1, 1 1 1, 2 0 1, 1 -1 1, 0 0 1))"],
  ...["GEOMETRYCOLLECTION (POINT (1 2), POLYGON ((0 0, 0 1, 1 1, 0 0)))"],
];
const ZONES = [
  "UTC",
  "Europe/Zurich",
  "America/Los_Angeles",
  "Asia/Kathmandu",
  "Africa/Monrovia",
  "America/Sao_Paulo",
];
const NAMES = [
  ...["id", "ID", "fid", "geom", "geometry", "geom_original", "x", "y", "lon", "lat", "type", "features"],
  ...["2024", "1.5", " a ", "=sum", 'a,"b"', "a\nb", "größe", "__proto__", "change", ""],
];

function wkbOf(text: string) {
  const reading = readGeometry(text);
  if ("error" in reading) throw new Error(`${text}: ${reading.error}`);
  return toWkb(reading.shape, { withSrid: true });
}

/** Several ways for each type to fill a column, since what a file makes of a value depends on the others. */
function columnsOf(type: ValueType, timeZone: string): fc.Arbitrary<fc.Arbitrary<Value>> {
  const instants = (...texts: string[]) =>
    oneOf(...texts.map((text) => parseLocalTime(text, timeZone)!)).map((instant) =>
      type === "Date" ? new Date(instant.epochMillis) : instant,
    );
  const times = [
    instants("2025-01-01", "1960-06-30", "2018-11-04", "9999-12-31", "1890-05-01"),
    instants("0001-01-01", "2025-01-01 00:30:00.123456", "12025-01-01"),
    instants("2024-10-27T00:30:00.000000001Z", "2024-10-27T01:30:00.000000001Z", "2024-03-31 02:30"),
  ];
  const shapes = [
    [""],
    ["SRID=4326;"],
    ["SRID=2056;"],
    ["SRID=999999;"],
    ["", "SRID=2056;", "SRID=4326;"],
  ].map((srids) => fc.tuple(oneOf(...srids), oneOf(...SHAPES)).map((parts) => parts.join("")));
  const more: Partial<Record<ValueType, fc.Arbitrary<Value>[]>> = {
    String: [
      oneOf(...TEXTS),
      oneOf("1.50", "2"),
      oneOf("2024-01-01"),
      fc.oneof(shapes[2], oneOf("", "none")),
      shapes[0],
    ],
    Number: [oneOf(100, 250), oneOf(1.234, 12.345), oneOf(1e21, 2 ** 53, -0)],
    BigNumber: [oneOf("100", "1.234", "1.50").map(BigDecimal.parse)],
    Date: times,
    Timestamp: times,
    Binary: [fc.oneof(shapes[2].map(wkbOf), VALUES.Binary)],
    JSON: [oneOf("null", "1", "true", '"2024-01-01"', '{"b":[1.0,null],"1":"=a"}', "[]")],
    Geometry: shapes.flatMap((texts) => [
      texts.map((text) => new Geometry(text)),
      texts.map((text) => new Geometry(wkbOf(text))),
    ]),
  };
  return oneOf(VALUES[type], ...(more[type] ?? []));
}

const streams: fc.Arbitrary<Stream> = fc
  .tuple(
    oneOf(...ZONES),
    fc.array(oneOf(...VALUE_TYPES, "String", "Geometry"), { minLength: 1, maxLength: 9 }),
  )
  .chain(([timeZone, types]) =>
    fc
      .tuple(fc.tuple(...types.map((type) => columnsOf(type, timeZone))), fc.nat(3))
      .chain(([columns, lazy]) => {
        const unconverted = oneOf("oops", "1,5", "1.50", "2024-01-05", "=x").map(
          (text) => new Unconverted(text, "line 1"),
        );
        const cell = (values: fc.Arbitrary<Value>, position: number) =>
          fc.oneof(
            { arbitrary: values, weight: 8 },
            { arbitrary: fc.constant(null), weight: 2 },
            // Lazy conversion cannot fail on a String, nor on a text that is JSON.
            { arbitrary: unconverted, weight: lazy === 0 && !/String|JSON/.test(types[position]) ? 1 : 0 },
          );
        return fc.record({
          fields: fc.tuple(...types.map((type) => oneOf(...NAMES).map((name) => ({ name, type })))),
          rows: fc.array(fc.tuple(...columns.map(cell)), { maxLength: 8 }),
          timeZone: fc.constant(timeZone),
          assumedSrid: oneOf(undefined, undefined, 2056),
        });
      }),
  );

/** UTF-8 has no half of a character, so a file without it really differs. JSON can escape one. */
function losesCharacters({ rows }: Stream, ending: string) {
  const isBroken = (value: Value) => {
    const text = value instanceof Geometry ? value.source : value;
    return typeof text === "string" && !text.isWellFormed();
  };
  return !ending.includes("json") && rows.some((row) => row.some(isBroken));
}

describe.each(FORMATS)(".%s", (ending) => {
  test(
    "every stream is the same as its own export",
    () =>
      fc.assert(
        fc.asyncProperty(fc.noBias(streams), fc.nat(), async (stream, choice) => {
          const key = choice % 3 === 0 ? [] : [stream.fields[0].name];
          const found = await differences(stream, await exportOf(stream, ending), key, choice % 2 === 0);
          if (losesCharacters(stream, ending)) expect(found).not.toEqual([]);
          else expect(found).toEqual([]);
        }),
        { seed: SEED + FORMATS.indexOf(ending), numRuns: 20 * SCALE },
      ),
    60_000 * SCALE,
  );

  const shape = (text: string) => new Geometry(text);
  const NEAR_MISSES: [ValueType, Value, Value][] = [
    ["String", "a", "a "],
    ["String", " a", "a"],
    ["String", "", null],
    ["String", "007", "7"],
    ["String", "1.50", "1.5"],
    ["String", "true", "TRUE"],
    ["String", "=1", "'=1"],
    ["String", "2024-01-01", "2024-01-01T00:00:00+01:00"],
    ["Integer", 9007199254740993n, 9007199254740992n],
    ["Integer", 1n, new Unconverted("oops", "line 1")],
    ["Number", 0.1, 0.10000000000000002],
    ["Number", NaN, null],
    ["BigNumber", BigDecimal.parse("0.1"), BigDecimal.parse("0.10000000000000000001")],
    ["Date", new Date("2024-12-31T23:00Z"), new Date("2025-01-01T00:00Z")],
    ["Timestamp", new Timestamp(1729989000000000001n), new Timestamp(1729992600000000001n)],
    ["Timestamp", new Timestamp(0n), new Timestamp(1n)],
    ["Boolean", false, null],
    ["Binary", Uint8Array.of(7), Uint8Array.of(7, 0)],
    ["JSON", '"1"', "1"],
    ["Geometry", shape("POINT (1 2)"), shape("SRID=2056;POINT (1 2)")],
    ["Geometry", shape("POINT M (1 2 3)"), shape("POINT M (1 2 4)")],
    ["Geometry", shape("POINT M (1 2 3)"), shape("POINT Z (1 2 3)")],
    ["Geometry", shape("POINT EMPTY"), null],
    ["Geometry", shape("LINESTRING (0 0, 1 1)"), shape("LINESTRING (1 1, 0 0)")],
    ["Geometry", shape("POLYGON ((0 0, 9 0, 9 9, 0 0))"), shape("POLYGON ((0 0, 9 0, 9 8, 0 0))")],
  ];

  test("an export in which one value is slightly another differs in that row", async () => {
    const types = [...new Set(NEAR_MISSES.map(([type]) => type))];
    const fields = [{ name: "n", type: "Integer" } as const, ...types.map((type) => ({ name: type, type }))];
    const [first, second] = [1, 2].map((at) => ({
      fields,
      rows: NEAR_MISSES.map((miss, n) => [
        BigInt(n),
        ...types.map((type) => (type === miss[0] ? (miss[at] as Value) : null)),
      ]),
    }));
    const count = NEAR_MISSES.length;
    expect(await differences(first, await exportOf(second, ending), ["n"])).toEqual([`${count} changed`]);
    expect(await differences(second, await exportOf(first, ending))).toEqual([
      `${count} removed`,
      `${count} added`,
    ]);
  });

  test("an export with another field or one row more differs", async () => {
    const fields: Field[] = [
      { name: "a", type: "Integer" },
      { name: "shape", type: "Geometry" },
    ];
    const path = await exportOf(
      {
        fields,
        rows: [
          [1n, shape("POINT (1 2)")],
          [2n, null],
        ],
      },
      ending,
    );
    expect(
      await differences({ fields: [fields[0], { name: "b", type: "String" }], rows: [[1n, null]] }, path),
    ).toEqual(["1 added", "b removed", expect.stringMatching(/^(shape|geometry) added$/)]);
  });
});

test.each(FORMATS)(
  "fields of one name are told apart in a .%s file, with rows or without",
  async (ending) => {
    const fields = ["g", "g", "G", "", ""].map((name): Field => ({ name, type: "Geometry" }));
    const row = ["POINT (1 2)", "POINT M (1 2 3)", "POINT M (1 2 4)", "\ufeffbroken", "POINT (3 4)"].map(
      (text) => new Geometry(text),
    );
    for (const stream of [
      { fields, rows: [row] },
      { fields, rows: [] },
    ])
      expect(await differences(stream, await exportOf(stream, ending))).toEqual([]);
  },
);

test("geometry that was edited in the file differs, although the column with its original was not", async () => {
  const stream = {
    fields: [{ name: "g", type: "Geometry" } as const],
    rows: [[new Geometry("POINT M (1 2 9)")]],
  };
  const path = await exportOf(stream, "geojson");
  writeFileSync(path, readFileSync(path, "utf8").replace("[1,2]", "[1,3]"));
  expect(await differences(stream, path)).toEqual(["1 removed", "1 added"]);
});

test("a type that the file declares counts, and one that is only judged does not", async () => {
  const stream = (type: ValueType, value: Value) => ({ fields: [{ name: "a", type }], rows: [[value]] });
  expect(await differences(stream("String", "6"), await exportOf(stream("Integer", 6n), "parquet"))).toEqual([
    "a retyped",
  ]);
  expect(await differences(stream("Number", 6), saved("a.csv", "a\n6\n"))).toEqual([]);
  expect(await differences(stream("Integer", 6n), saved("a.csv", "a\n6.5\n"))).toEqual([
    "1 removed",
    "1 added",
  ]);
  expect(await differences(stream("Integer", 6n), saved("a.csv", "a\n06\n"))).toEqual([
    "1 removed",
    "1 added",
  ]);
});
