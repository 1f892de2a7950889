import { Batch } from "../../src/columns/batch";
import { fittedInto } from "../../src/executions/sampling/limits";
import { OutputSampler } from "../../src/executions/sampling/output-sampler";
import { readProfile, withDefaults } from "../../src/executions/sampling/profile";
import { roleOf } from "../../src/executions/sampling/set-names";
import { Variables } from "../../src/pipeline/variables";
import type { DataProfile } from "../../src/protocol/data-profile";
import type { Field } from "../../src/values/field";
import { type Row, Unconverted } from "../../src/values/value";

const ID: Field = { name: "id", type: "Integer" };
const TEXT: Field = { name: "text", type: "String" };
const ids = (count: number) => Array.from({ length: count }, (_, index) => [BigInt(index)]);

function sampled(profile: DataProfile, fields: Field[], rows: Row[], emptyStringDiffersFromNull = false) {
  const owner = { name: "T", copyNr: "0", logChannelId: "channel" };
  const environment = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull };
  const sampler = new OutputSampler(owner, fields, withDefaults(profile), environment);
  for (let start = 0; start < rows.length; start += 3)
    sampler.add(Batch.ofRows(rows.slice(start, start + 3)));
  const sets = [...sampler.sampleSets(), ...sampler.figureSets()];
  const rowsOf = (key: string) => sets.find(({ meta }) => meta.setKey === key)?.rows;
  return {
    sets,
    rowsOf,
    value: (figure: string, field = "text") => rowsOf(`T.0: ${figure}-value-${field}`)?.[0][0],
    examples: (figure: string, field = "text") => rowsOf(`T.0: ${figure}-samples-${field}`),
  };
}

describe("samples", () => {
  test("have 100 rows by default, and the last ones newest first", () => {
    const { rowsOf } = sampled({ first: true, last: 2, random: true }, [ID], ids(250));
    expect(rowsOf("FirstOutput/T.0")).toEqual(ids(100));
    expect(rowsOf("LastOutput/T.0")).toEqual([[249n], [248n]]);
    expect(new Set(rowsOf("RandomOutput/T.0")?.flat()).size).toBe(100);
  });

  test("give every row the same chance", () => {
    const hits = Array<number>(10).fill(0);
    for (let seed = 0; seed < 1000; seed++) {
      const rows = sampled({ random: 2, seed }, [ID], ids(10)).rowsOf("RandomOutput/T.0") ?? [];
      for (const [id] of rows) hits[Number(id)]++;
    }
    // 200 each, with a standard deviation of 13. Hop's always holds the last row.
    expect(hits.filter((count) => Math.abs(count - 200) > 50)).toEqual([]);
  });
});

describe("profiling", () => {
  const texts = ["bb", "a", null, "ccc", "", "a", "ccc", "zz"].map((text, id) => [BigInt(id), text]);

  test("keeps nulls out of the minimum, and has an example for every figure", () => {
    const { value, examples } = sampled({ profiling: { size: 2 } }, [ID, TEXT], texts);
    expect(
      ["MinValue", "MaxValue", "NrNulls", "NrNonNulls", "MinLength", "MaxLength"].map((one) => value(one)),
    ).toEqual(["a", "zz", 2n, 6n, 1n, 3n]);
    expect(examples("MinValue")).toEqual([texts[1], texts[5]]);
    expect(examples("NrNulls")).toEqual([texts[2], texts[4]]);
    expect(examples("NrNonNulls")).toEqual(texts.slice(0, 2));
    expect(examples("MinValue", "id")).toEqual([texts[0]]);
    expect([value("NrNulls", "id"), value("MinLength", "id")]).toEqual([undefined, undefined]);
  });

  test("tells empty text from null where the pipeline does", () => {
    const { value } = sampled({ profiling: true }, [ID, TEXT], texts, true);
    expect([value("MinValue"), value("NrNulls"), value("MinLength")]).toEqual(["", 1n, 0n]);
  });

  test("is not turned around by a descending sort, nor stopped by a value that is no number", () => {
    const rows = [[3n], [new Unconverted("x", "no number")], [1n]];
    const { value } = sampled({ profiling: true }, [{ ...ID, descending: true, lazy: true }], rows);
    expect(["MinValue", "MaxValue", "NrNonNulls"].map((one) => value(one, "id"))).toEqual([1n, 3n, 3n]);
  });

  test.each([
    ["minima", "MinValue"],
    ["maxima", "MaxValue"],
    ["nulls", "NrNulls"],
    ["nonNulls", "NrNonNulls"],
    ["minLength", "MinLength"],
    ["maxLength", "MaxLength"],
  ])("leaves out only %s when that is off", (option, figure) => {
    const keys = (profiling: DataProfile["profiling"]) =>
      sampled({ profiling }, [ID, TEXT], texts).sets.map(({ meta }) => meta.setKey);
    expect(keys({ [option]: false })).toEqual(keys(true).filter((key) => !key.includes(` ${figure}-`)));
  });

  test("names its sets so that they are recognised, whatever the field is called", () => {
    const name = "a: MinValue-value-b";
    const roles = sampled({ last: 1, profiling: true }, [{ ...ID, name }], ids(1)).sets.map(({ meta }) =>
      roleOf(meta),
    );
    expect(roles.slice(0, 3)).toEqual([
      { kind: "last" },
      { kind: "value", figure: "nonNulls", field: name },
      { kind: "samples", figure: "nonNulls", field: name },
    ]);
  });
});

describe("size limits", () => {
  const fields: Field[] = [ID, TEXT, { name: "json", type: "JSON" }, { name: "bytes", type: "Binary" }];
  const small = [1n, "bcd", "[1]", Uint8Array.of(1, 2)];
  const large = [2n, "a😀z", '{"a":1}', Uint8Array.of(9, 9, 9)];

  test("replace larger values, which count but are no minimum or maximum", () => {
    const limits = { string: 3, json: 3, binary: 2 };
    const { rowsOf, value, examples } = sampled({ first: 5, profiling: true, limits }, fields, [
      small,
      large,
    ]);
    const replaced = [2n, "<not stored, 4 characters>", '"<not stored, 7 characters>"', null];
    expect(rowsOf("FirstOutput/T.0")).toEqual([small, replaced]);
    for (const figure of ["MinValue", "MaxValue"])
      expect(["text", "json", "bytes"].map((name) => value(figure, name))).toEqual(small.slice(1));
    expect([value("NrNonNulls", "bytes"), value("NrNulls", "bytes"), value("MaxLength")]).toEqual([
      2n,
      undefined,
      4n,
    ]);
    expect(examples("MaxLength")).toEqual([replaced]);
  });

  test("of 0 store none", () => {
    const limits = { string: 0, json: 0, binary: 0 };
    const { rowsOf, value } = sampled({ random: 5, profiling: true, limits }, fields, [
      small,
      [2n, null, null, null],
    ]);
    expect(rowsOf("RandomOutput/T.0")).toEqual([
      [1n, "<not stored>", '"<not stored>"', null],
      [2n, null, null, null],
    ]);
    expect([value("MinValue"), value("MinLength"), value("NrNulls")]).toEqual([undefined, 3n, 1n]);
  });
});

test("metadata is read as Hop reads it", () => {
  const notes: string[] = [];
  const content = {
    ...{ stringValueLimit: "${SIZE}", jsonValueLimit: "-1", binaryValueLimit: "many", avroValueLimit: "0" },
    sampler: [
      { FirstRowsExecutionDataSampler: { sampleSize: "${SIZE}" } },
      { LastRowsExecutionDataSampler: { sampleSize: "${UNSET}" } },
      { RandomRowsExecutionDataSampler: {} },
      { BasicDataProfilingRowsExecutionDataSampler: { profilingMinimum: true } },
      { Custom: {} },
    ],
  };
  expect(readProfile(content, new Variables(new Map([["SIZE", "7"]])), (note) => notes.push(note))).toEqual({
    samples: [
      { mode: "first", size: 7 },
      { mode: "random", size: 100 },
    ],
    profiling: {
      size: 25,
      minima: true,
      lastTransformsOnly: false,
      maxima: false,
      nulls: false,
      nonNulls: false,
      minLength: false,
      maxLength: false,
    },
    limits: { string: 7, avro: 0 },
  });
  expect(notes).toEqual([
    expect.stringContaining("Custom is not supported"),
    expect.stringContaining("no number"),
  ]);
});

test("samples are cut only when they are too large together, and then each keeps its first rows", () => {
  const [large, small] = [["x".repeat(1000)], ["x"]];
  const sets = [[small, large, large, small], [small]].map((rows) => ({ rows })) as never;
  const onCut = jest.fn();
  expect(fittedInto(2400, sets, onCut)).toBe(sets);
  expect(onCut).not.toHaveBeenCalled();
  expect(fittedInto(2250, sets, onCut)).toEqual([{ rows: [small, large] }, { rows: [small] }]);
  expect(onCut).toHaveBeenCalled();
});
