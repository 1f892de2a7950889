// A replay that copies a cache's columns must store what a full run stores.
import fc from "fast-check";
import { Batch } from "../../src/columns/batch";
import type { StoredLayer } from "../../src/query/query-service";
import { LazyValue } from "../../src/values/value";
import { StoreReader } from "../../src/store/store-reader";
import { StoreWriter } from "../../src/store/store-writer";
import { encodeRow } from "../../src/values/wire";
import { csvSource, DUMMY, idFilter, jobRunner, SAVE } from "../support/jobs";
import { folderWith, type PipelineSpec, savePipeline } from "../support/pipelines";
import { allRows, storeWith, testDatabase } from "../support/stores";
import { tables } from "../support/values";

const calculation = (field_name: string, calc_type: string, field_a: string, more = {}) => ({
  field_name,
  calc_type,
  field_a,
  value_type: "Number",
  ...more,
});
const ADDERS = {
  Dummy: DUMMY,
  Constant: { type: "Constant", fields: { field: { name: "place", type: "String", nullif: "POINT (1 2)" } } },
  Sequence: {
    type: "Sequence",
    valuename: "line",
    use_counter: true,
    start_at: 1,
    increment_by: 1,
    max_value: 1e9,
  },
  Calculator: {
    type: "Calculator",
    calculation: [
      calculation("passing", "COPY_FIELD", "size", { remove: true }),
      // Without a field B, Hop takes the first one.
      calculation("product", "MULTIPLY", "passing"),
    ],
  },
  Range: {
    type: "NumberRange",
    inputField: "size",
    outputField: "band",
    rules: { rule: { lower_bound: 1, value: "large" } },
  },
  Sum: {
    type: "CheckSum",
    checksumtype: "MD5",
    resultfieldName: "sum",
    resultType: "hexadecimal",
    fields: { field: { name: "name" } },
  },
  Lookup: {
    type: "StreamLookup",
    from: "Names",
    lookup: { key: { name: "id", field: "id" }, value: { name: "name", rename: "found", type: "String" } },
  },
  Save: SAVE,
};

const field = ["id:Integer", "name:String", "size:Number", "outline:String"].map((spec) => ({
  name: spec.split(":")[0],
  type: spec.split(":")[1],
}));
const FILES = {
  "data.csv": "id;name;size;outline\n01;a;1.50;POINT (7 47)\n2;;-0;\n3;\ufeffc;;POINT (8 46)\n4;d;2;\n",
  "names.csv": "id;name\n1;Zürich\n3;\ufeffBern\n",
  "faulty.csv": "id;name;size;outline\n1;a;x;\n",
};

async function contentOf({ store, info }: StoredLayer) {
  const rows = await allRows(new StoreReader(await testDatabase(), store).scanForEngine());
  const { stream, fields, geometryFields, unconvertedCount } = info;
  const texts = rows.map((row) => row.map((value) => (value instanceof LazyValue ? value.bytes : undefined)));
  return { stream, fields, geometryFields, unconvertedCount, rows: rows.map(encodeRow), texts };
}

/** Replays all that follows "Source", checks it against a full run, and says whether columns were left unread. */
async function isCarried({ transforms, ...spec }: PipelineSpec, source = {}, names = {}) {
  const sources = {
    Source: csvSource(undefined, { fields: { field }, ...source }),
    Names: csvSource("${PROJECT_HOME}/names.csv", names),
  };
  const file = savePipeline({ transforms: { ...sources, ...transforms }, ...spec }, FILES);
  const jobs = await jobRunner();
  const full = await Promise.all((await jobs.record(file)).layers.map(contentOf));
  const scan = jest.spyOn(StoreReader.prototype, "scanForEngine");
  const { layers, status } = await jobs.replay(file, { from: Object.keys(transforms)[0] });
  const isNarrow = scan.mock.calls.some(([positions]) => positions !== undefined);
  scan.mockRestore();
  expect(status.ending).toBe("completed");
  expect(layers.length).toBeGreaterThanOrEqual(Object.keys(transforms).length);
  for (const layer of layers) expect(full).toContainEqual(await contentOf(layer));
  return isNarrow;
}

test.each(Object.entries(ADDERS))("%s", async (name, transform) => {
  const hops = [`Source > ${name}`, ...(name === "Lookup" ? ["Names > Lookup"] : [])];
  expect(await isCarried({ transforms: { [name]: transform }, hops })).toBe(true);
});

test.each([
  [false, true],
  [true, false],
  [true, true],
])("a chain, with lazy conversion %s in its source and %s in its lookup", async (source, names) => {
  const hops = [["Source", ...Object.keys(ADDERS)].join(" > "), "Names > Lookup"];
  expect(
    await isCarried({ transforms: ADDERS, hops }, { lazy_conversion: source }, { lazy_conversion: names }),
  ).toBe(true);
});

test.each([
  [
    "copies to two branches",
    true,
    { First: { ...DUMMY, distribute: false }, A: ADDERS.Range, B: DUMMY },
    ["Source > First > A", "First > B"],
  ],
  [
    "deals out to two branches",
    false,
    { First: DUMMY, A: DUMMY, B: DUMMY },
    ["Source > First > A", "First > B"],
  ],
  ["filters", false, { First: DUMMY, Filter: idFilter(">", 1) }, ["Source > First > Filter"]],
  ["runs in copies", false, { First: { ...DUMMY, copies: 2 } }, ["Source > First"]],
  [
    "meets itself",
    false,
    { First: { ...DUMMY, distribute: false }, A: DUMMY, B: DUMMY },
    ["Source > First > A > B", "First > B"],
  ],
])("a section that %s", async (_, expected, transforms, hops) => {
  expect(await isCarried({ transforms, hops })).toBe(expected);
});

test("a section with an error hop, or on values that lazy conversion left as text, reads whole rows", async () => {
  const errors = [{ source_transform: "Range", target_transform: "Faults" }];
  expect(
    await isCarried({
      transforms: { Range: ADDERS.Range, Faults: DUMMY },
      hops: ["Source > Range > Faults"],
      errors,
    }),
  ).toBe(false);
  const faulty = { filename: "${PROJECT_HOME}/faulty.csv", lazy_conversion: true };
  expect(await isCarried({ transforms: { Dummy: DUMMY }, hops: ["Source > Dummy"] }, faulty)).toBe(false);
});

test("a writer extends any store, over any parts, and may stop early", async () => {
  const sizes = fc.constantFrom(Infinity, 700, 5000);
  const property = fc.asyncProperty(
    tables(50),
    sizes,
    sizes,
    fc.nat(),
    fc.nat(3),
    async ({ fields, rows }, baseBytes, partBytes, split, missing) => {
      const count = split % (fields.length + 1);
      const { store: base, database } = await storeWith(
        fields.slice(0, count),
        rows.map((row) => row.slice(0, count)),
        { partBytes: baseBytes },
      );
      const written = rows.slice(0, Math.max(0, rows.length - missing));
      const writer = new StoreWriter(database, folderWith(), fields, { base, partBytes });
      await writer.append(
        Batch.ofRows(written.map((row) => row.map((value, position) => (position < count ? null : value)))),
      );
      await writer.finish();
      expect((await allRows(new StoreReader(database, writer).scan())).map(encodeRow)).toEqual(
        written.map(encodeRow),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
