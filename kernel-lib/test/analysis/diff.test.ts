import fc from "fast-check";
import { readdirSync } from "node:fs";
import { compare, type ComparisonRequest } from "../../src/analysis/diff/compare";
import { Geometry } from "../../src/geometry/geometry";
import { bytesOfGeometry } from "../../src/values/geometry-value";
import { StoreReader } from "../../src/store/store-reader";
import { BigDecimal } from "../../src/values/big-decimal";
import type { Field } from "../../src/values/field";
import { Timestamp } from "../../src/values/timestamp";
import { type Row, Unconverted } from "../../src/values/value";
import { folderWith } from "../support/pipelines";
import { allRows, infoOf, storeWith, testDatabase } from "../support/stores";
import { tables } from "../support/values";

type Table = [fields: string[] | Field[], rows: Row[]];

async function layerOf([given, rows]: Table) {
  const fields = given.map((field) =>
    typeof field === "string"
      ? ({ name: field.split(":")[0], type: field.split(":")[1] ?? "String" } as Field)
      : field,
  );
  const geometryFields = fields.flatMap(({ name, type }, position) =>
    name === "geom" || type === "Geometry" ? [position] : [],
  );
  const { folder, parts } = (await storeWith(fields, rows)).store;
  return { info: infoOf(fields, rows.length, { geometryFields }), store: { folder, fields, parts } };
}

async function diff(before: Table, after: Table, settings: Partial<ComparisonRequest> = {}) {
  const layers = { before: await layerOf(before), after: await layerOf(after) };
  const request = {
    layers,
    key: [],
    ignore: [],
    tolerance: 0,
    prefix: "",
    workFolder: folderWith(),
    ...settings,
  };
  const found = await compare(request, new AbortController().signal);
  const read = async (layer?: (typeof found)["changed"]) =>
    layer ? allRows(new StoreReader(await testDatabase(), layer.store).scan()) : [];
  const names = found.changed?.info.fields.map(({ name }) => name) ?? [];
  return {
    found,
    removed: (await read(found.unmatched.before)).map((row) => row.slice(0, -1)),
    added: (await read(found.unmatched.after)).map((row) => row.slice(0, -1)),
    changed: (await read(found.changed)).map((row) =>
      Object.fromEntries(names.map((name, at) => [name, row[at]])),
    ),
    earlierGeometry: await read(found.earlierGeometry),
    duplicates: [await read(found.duplicates?.before), await read(found.duplicates?.after)],
  };
}

const NOTHING = { added: [], removed: [], changed: [] };

test("by key: added, removed and changed rows, with the cells that changed", async () => {
  const fields = ["id:Integer", "name", "area:Number"];
  const result = await diff(
    [
      fields,
      [
        [9007199254740992n, "gone", 1],
        [2n, "Olten", 2],
        [3n, null, 3],
        [null, "no key", 4],
      ],
    ],
    [
      fields,
      [
        [3n, "", 3],
        [null, "no key", 4],
        [2n, "Olten", 2.5],
        [9007199254740993n, "gone", 1],
      ],
    ],
    { key: ["ID"] },
  );
  expect(result.removed).toEqual([[9007199254740992n, "gone", 1]]);
  expect(result.added).toEqual([[9007199254740993n, "gone", 1]]);
  expect(result.changed).toMatchObject([
    {
      id: 3n,
      change: "changed",
      changed_fields: "name",
      name: "",
      name_before: null,
      name_changed: true,
      area_changed: false,
    },
    { id: 2n, changed_fields: "area", area: 2.5, area_before: 2, name_changed: false, area_changed: true },
  ]);
  expect(result.found.changed?.info.changes).toEqual([
    { field: 1, before: 5, flag: 6 },
    { field: 2, before: 7, flag: 8 },
  ]);
});

test("finds what a comparison of arrays finds, with repeated keys and without a key", async () => {
  const row = fc.tuple(
    fc.option(fc.bigInt(0n, 12n)),
    fc.constantFrom("a", "A", null),
    fc.constantFrom(null, "", "x", "\ud800", "\ufffd"),
  );
  const rows = fc.array(row, { maxLength: 25, size: "max" });
  const text = (values: Row) =>
    JSON.stringify(values.map((value) => (typeof value === "bigint" ? Number(value) : value)));
  const without = (these: Row[], those: Row[]) => {
    const left = those.map(text);
    return these.filter((each) => !left.includes(text(each)) || !left.splice(left.indexOf(text(each)), 1));
  };
  const fields = ["id:Integer", "kind", "note"];
  await fc.assert(
    fc.asyncProperty(rows, rows, fc.nat(2), async (before, more, keySize) => {
      const after = [...more.slice(0, 8), ...before.slice(3).reverse()];
      const withKey = (all: Row[], of: Row) =>
        all.filter((each) => text(each.slice(0, keySize)) === text(of.slice(0, keySize)));
      const isPaired = (each: Row) =>
        keySize > 0 && withKey(before, each).length === 1 && withKey(after, each).length === 1;
      const result = await diff([fields, before], [fields, after], { key: ["id", "kind"].slice(0, keySize) });
      expect(result.removed).toEqual(without(before, after).filter((each) => !isPaired(each)));
      expect(result.added).toEqual(without(after, before).filter((each) => !isPaired(each)));
      expect(result.changed.map(({ id, kind, note }) => [id, kind, note])).toEqual(
        without(after, before).filter(isPaired),
      );
      expect(result.duplicates).toEqual(
        [before, after].map((all) => all.filter((each) => keySize > 0 && withKey(all, each).length > 1)),
      );
    }),
    { seed: 9, numRuns: 20 },
  );
});

test("rows of every type are the same in another order, whatever the key", async () => {
  await fc.assert(
    fc.asyncProperty(tables(12), fc.nat(), async ({ fields, rows }, choice) => {
      const key = choice % 3 === 0 ? [] : [fields[choice % fields.length].name];
      expect(await diff([fields, rows], [fields, rows.toReversed()], { key })).toMatchObject(NOTHING);
    }),
    { seed: 3, numRuns: 12 },
  );
});

test("tells apart texts that DuckDB's hash does not", async () => {
  const texts = Array.from({ length: 90 * 90 }, (_, n) =>
    ["abcdefg", "hijklmn"]
      .map((start, block) => start + String.fromCharCode(33 + (block ? n % 90 : Math.floor(n / 90))))
      .join(""),
  );
  const numbered = (make: (text: string) => string): Table => [
    ["id:Integer", "text"],
    texts.map((text, id) => [BigInt(id), make(text)]),
  ];
  const { changed } = await diff(
    numbered(() => texts[0]),
    numbered((text) => text),
    { key: ["id"] },
  );
  expect(changed).toHaveLength(texts.length - 1);
});

test("notices text that moved between fields, and swapped or tiny changes", async () => {
  const fields = ["id:Integer", "a", "b", "x:Integer", "y:Integer", "at:Timestamp"];
  const row = (id: bigint, a = "ab", b: string | null = "", x = 1n, y = 2n, nanos = 0n): Row => [
    id,
    a,
    b,
    x,
    y,
    new Timestamp(nanos),
  ];
  const after = [
    row(0n, "a", "b"),
    row(1n, "ab", null),
    row(2n, "ab", "", 2n, 1n),
    row(3n, "ab", "", 1n, 2n, -1n),
    row(4n),
  ];
  const { changed } = await diff([fields, after.map(([id]) => row(id as bigint))], [fields, after], {
    key: ["id"],
  });
  expect(changed.map(({ changed_fields }) => changed_fields)).toEqual(["a, b", "b", "x, y", "at"]);
});

test("reports changed fields, and compares values across a change of type", async () => {
  const noon = Date.parse("2024-03-31T12:00:00Z");
  const before: Table = [
    ["id:Integer", "size:Number", "at:Date", "Name", "old"],
    [
      [6n, 1e21, new Date(noon), "a", "x"],
      [7n, 0.00001, new Date(noon), "b", "x"],
      [8n, 1, new Date(noon), "c", "x"],
    ],
  ];
  const at = (nanos: bigint) => new Timestamp(BigInt(noon) * 1_000_000n + nanos);
  const after: Table = [
    ["new:Boolean", "name", "at:Timestamp", "size:BigNumber", "id"],
    [
      [true, "a", at(0n), BigDecimal.parse("1000000000000000000000.00"), "6"],
      [true, "b", at(1n), BigDecimal.parse("1E-5"), "7"],
      [true, "c", at(0n), BigDecimal.parse("1"), "08"],
    ],
  ];
  const result = await diff(before, after, { key: ["id"] });
  expect(result.found.schemaChanges).toEqual([
    { field: "at", change: "retyped", before: "Date", after: "Timestamp" },
    { field: "size", change: "retyped", before: "Number", after: "BigNumber" },
    { field: "id", change: "retyped", before: "Integer", after: "String" },
    { field: "old", change: "removed", before: "String" },
    { field: "new", change: "added", after: "Boolean" },
  ]);
  expect(result).toMatchObject({
    removed: [before[1][2]],
    added: [after[1][2]],
    changed: [{ id: "7", changed_fields: "at" }],
  });
  const whole = await diff(before, after, { ignore: ["at", "old", "new"] });
  expect(whole).toMatchObject({ removed: [before[1][2]], added: [after[1][2]] });
  expect(whole.found.schemaChanges.map(({ field }) => field)).toEqual(["size", "id"]);
});

test("text that lazy conversion could not read is neither null nor other such text", async () => {
  const table = (...values: Row): Table => [["n:Integer"], values.map((value) => [value])];
  const [oops, other] = [new Unconverted("oops", "line 1"), new Unconverted("other", "line 1")];
  for (const key of [[], ["n"]]) {
    expect(
      await diff(table(null, oops), table(other, new Unconverted("oops", "line 2")), { key }),
    ).toMatchObject({
      removed: [[null]],
      added: [[other]],
    });
  }
});

describe("geometry", () => {
  const table = (type: string, ...values: Row): Table => [
    ["id:Integer", `geom:${type}`],
    values.map((value, id) => [BigInt(id), value]),
  ];

  test("is the same in any spelling", async () => {
    const line = new Geometry("LINESTRING (0 0, 1.0 1)", 2056);
    const after = table("Geometry", new Geometry(bytesOfGeometry(line)), new Geometry("POINT (1"));
    for (const key of [[], ["id"]]) {
      expect(
        await diff(table("String", "SRID=2056;linestring(0 0,1 1)", "POINT (1"), after, { key }),
      ).toMatchObject(NOTHING);
      expect(await diff(table("Geometry", line, new Geometry("POINT (1")), after, { key })).toMatchObject(
        NOTHING,
      );
    }
  });

  test("may move by the tolerance, but not change its system, height or vertices", async () => {
    const before = [
      "POINT (0 0)",
      "POINT (0 0)",
      "SRID=2056;POINT (0 0)",
      "POINT Z (0 0 0)",
      "LINESTRING (0 0, 2 0)",
    ];
    const after = [
      "POINT (0.3 0.4)",
      "POINT (3 4)",
      "SRID=21781;POINT (0 0)",
      "POINT Z (0 0 2)",
      "LINESTRING (0 0, 1 0, 2 0)",
    ];
    const sides = [table("String", ...before), table("String", ...after)] as const;
    const { changed, earlierGeometry } = await diff(...sides, { key: ["id"], tolerance: 0.5 });
    expect(changed.map(({ id, geom_shift }) => [id, geom_shift])).toEqual([
      [1n, 5],
      [2n, null],
      [3n, 2],
      [4n, null],
    ]);
    expect(earlierGeometry).toEqual(sides[0][1].slice(1));
    expect((await diff(...sides, { key: ["id"] })).changed).toHaveLength(5);
  });
});

test("names what cannot be compared, and leaves nothing behind when cancelled", async () => {
  const table: Table = [["id", "name"], [["1", "a"]]];
  await expect(diff(table, [["name"], []], { key: ["id"] })).rejects.toThrow(
    'The key after: There is no field "id"',
  );
  await expect(diff(table, table, { key: ["id"], ignore: ["id"] })).rejects.toThrow("not among the fields");
  await expect(diff(table, [["other"], []])).rejects.toThrow("no field in common");

  const workFolder = folderWith();
  const stopper = new AbortController();
  const layers = { before: await layerOf(table), after: await layerOf([table[0], [["2", "b"]]]) };
  const watch = setInterval(
    () => readdirSync(workFolder).some((name) => name.startsWith("derived")) && stopper.abort(),
    1,
  );
  const request = { layers, key: ["id"], ignore: [], tolerance: 0, prefix: "", workFolder };
  await expect(compare(request, stopper.signal).finally(() => clearInterval(watch))).rejects.toThrow();
  expect(readdirSync(workFolder)).toEqual([]);
});
