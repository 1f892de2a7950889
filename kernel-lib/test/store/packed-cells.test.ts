import { DuckDBDataChunk } from "@duckdb/node-api";
import fc from "fast-check";
import { ValueColumn } from "../../src/columns/column";
import { PackedColumn } from "../../src/columns/packed-column";
import { Spans } from "../../src/columns/spans";
import { LazyColumn, TextColumn } from "../../src/columns/text-column";
import { unlessFaulty } from "../../src/errors";
import { storedTextReader } from "../../src/formats/stored-text";
import { codecOf } from "../../src/store/codecs";
import { packedCells, readPacked } from "../../src/store/packed-cells";
import { sourceCells } from "../../src/store/source-columns";
import { cellWriter } from "../../src/system/write-cells";
import { BigDecimal } from "../../src/values/big-decimal";
import { VALUES } from "../support/values";

const safe = fc.oneof(
  fc.maxSafeInteger(),
  fc.noBias(fc.maxSafeInteger()),
  fc.integer(),
  fc.constantFrom(0, 10, -1200),
);
const FITTING = {
  ...VALUES,
  Integer: safe.map(BigInt),
  BigNumber: fc.tuple(safe, fc.nat(30)).map(([digits, scale]) => new BigDecimal(BigInt(digits), scale)),
};

test.each(["String", "Integer", "Number", "BigNumber", "Date", "Timestamp", "Boolean"] as const)(
  "packed %s values give the cells of their codec, and come back",
  (type) => {
    const { columns } = codecOf({ name: "f", type });
    const types = columns.map((column) => column.type);
    let taken = 0;
    const property = fc.property(
      fc.array(fc.option(FITTING[type]), { minLength: 1, maxLength: 4 }),
      (values) => {
        const cells = packedCells(new ValueColumn(values), type);
        if (!cells) return;
        taken++;
        const chunk = DuckDBDataChunk.create(types, values.length);
        for (const [at, { write = (value) => value }] of columns.entries()) {
          cellWriter(types[at], cells[at])(chunk, at);
          expect(new DuckDBDataChunk(chunk.chunk).getColumnValues(at)).toEqual(
            values.map((value) => (value === null ? null : write(value))),
          );
        }
        expect(readPacked(chunk, 0, type).values).toEqual(values);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 400 });
    expect(taken).toBeGreaterThan(150);
  },
);

test.each([
  { type: "Integer", mask: "#" },
  { type: "Number", mask: "#,##0.#" },
  { type: "Number", mask: "#,##0.#", decimalSymbol: ",", groupingSymbol: "." },
  { type: "Boolean" },
  { type: "String" },
  { type: "String", trim: "both" },
] as const)("the source texts of a lazily read %j are stored as those of its values", (settings) => {
  const environment = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull: false };
  const read = storedTextReader({ name: "f", ...settings }, environment);
  const texts = fc
    .sample(fc.stringMatching(/^(-?0{0,7}\d{0,3}[.,]?0{0,7}\d{0,3}|true|false|Y| ä|)$/), {
      seed: 1,
      numRuns: 2000,
    })
    .filter((text) => unlessFaulty(() => read(text)) !== undefined);
  const source = Spans.ofTexts([...texts, null]);
  const values = new ValueColumn([...texts.map(read), null]);
  const isAsItStands = settings.type === "String" && !("trim" in settings);
  const lazy = new LazyColumn(
    source,
    isAsItStands ? new TextColumn(source) : (PackedColumn.of(values, settings.type) ?? values),
  );
  expect((sourceCells(lazy) as Spans).texts("utf8")).toEqual(sourceCells(new ValueColumn(lazy.values)));
});
