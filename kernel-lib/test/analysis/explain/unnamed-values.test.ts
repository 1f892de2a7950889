import fc from "fast-check";
import { grid, type PipelineSpec, runStream } from "../../support/pipelines";
import { comparison, explanationOf, filterOn, joinOf, sortOn } from "../lineage/support";
import { calculating, grouping, lookingUp } from "./support";

type Table = (number | null)[][];
const LAYOUTS = { Source: ["id", "k", "a", "b", "c"], Side: ["key", "k", "r", "s"] };
type Data = Record<keyof typeof LAYOUTS, Table>;

const small = fc.integer({ min: 0, max: 3 });
const value = fc.option(fc.integer({ min: 1, max: 30 }), { freq: 8 });
const table = (width: number) =>
  fc
    .array(fc.tuple(small, ...Array(width).fill(value)), { minLength: 3, maxLength: 7 })
    .map((rows) => rows.map((row, at) => [at, ...row]) as Table);
const KINDS = [
  "calculate",
  "filter",
  "sort",
  "unique",
  "lookup",
  "join",
  "group",
  "runs",
  "beside",
  "lag",
  "ifNull",
  "select",
] as const;
const stages = fc.array(
  fc.record({ kind: fc.constantFrom(...KINDS), picks: fc.tuple(fc.nat(20), fc.nat(20)) }),
  { minLength: 2, maxLength: 5 },
);

/** Gives the pipeline, whose last transform is "Result", and a field of that. */
function build(chosen: typeof stages extends fc.Arbitrary<infer T> ? T : never, data: Data) {
  const source = (name: keyof Data) =>
    grid(
      LAYOUTS[name].map((field) => `${field}:Integer`),
      data[name],
    );
  const transforms: PipelineSpec["transforms"] = { Source: source("Source") };
  const [chain, hops] = [["Source"], [] as string[]];
  let fields = [...LAYOUTS.Source];
  const add = (transform: PipelineSpec["transforms"][string]) =>
    (transforms[chain[chain.push(`T${chain.length}`) - 1]] = transform);
  for (const [at, { kind, picks }] of chosen.entries()) {
    const [x, y] = [
      fields.at(-1 - (picks[0] % Math.min(3, fields.length)))!,
      fields[picks[1] % fields.length],
    ];
    const [made, key] = [`m${at}`, fields.includes("k") ? "k" : fields[0]];
    const aggregate = { [made]: `${["SUM", "MAX", "COUNT_ALL", "FIRST"][picks[1] % 4]}(${x})` };
    if (kind === "filter") add(filterOn(comparison(y, "<>", 2)));
    else if (kind === "sort") add(sortOn(y));
    else if (kind === "unique")
      add({ type: "UniqueRowsByHashSet", store_values: true, fields: { field: { name: y } } });
    else if (kind === "ifNull")
      add({ type: "IfNull", selectFields: true, fields: { field: { name: x, value: 7 } } });
    else if (kind === "select")
      add({
        type: "SelectValues",
        fields: { field: (fields = [...new Set([key, y, x])]).map((name) => ({ name })) },
      });
    else if (kind === "group" || kind === "runs") {
      add(grouping([key], aggregate, kind === "runs" ? { type: "GroupBy" } : {}));
      fields = [key, made];
    } else if ((kind === "lookup" || kind === "join") && !transforms.Side && key === "k") {
      transforms.Side = source("Side");
      if (kind === "join") {
        add(sortOn("k"));
        transforms.Sorted = sortOn("k");
      }
      add(
        kind === "join"
          ? joinOf(chain.at(-1)!, "Sorted", "k", "k", picks[0] % 2 ? "INNER" : "LEFT OUTER")
          : lookingUp("Side", "k", "r", 0),
      );
      hops.push(`Side > ${kind === "join" ? "Sorted > " : ""}${chain.at(-1)}`);
      fields.push("r");
    } else {
      if (kind === "beside")
        add(
          grouping(
            [key],
            { [made]: `${picks[1] % 2 ? "SUM" : "CUM_SUM"}(${x})` },
            { type: "GroupBy", all_rows: true },
          ),
        );
      else if (kind === "lag") add(grouping([], { [made]: `LAG(${x})` }, { type: "AnalyticQuery" }));
      else add(calculating(`${made} ${picks[0] % 2 ? "ADD" : "MULTIPLY"} ${x} ${y}`));
      fields.push(made);
    }
  }
  transforms.Result = {
    type: "Sequence",
    valuename: "place",
    use_counter: true,
    start_at: 0,
    increment_by: 1,
    max_value: 1e9,
  };
  return { spec: { transforms, hops: [[...chain, "Result"].join(" > "), ...hops] }, field: fields.at(-1)! };
}

test("a source value that is neither named nor deciding leaves the value as it is", async () => {
  let changes = 0;
  const property = fc.asyncProperty(
    stages,
    fc.record({ Source: table(3), Side: table(2) }),
    fc.nat(20),
    async (chosen, data, pick) => {
      const { spec, field } = build(chosen, data);
      const valuesOf = async (given: Data) => {
        const { fields, rows } = await runStream(build(chosen, given).spec, "Result");
        return rows.map((row) => row[fields.findIndex(({ name }) => name === field)]);
      };
      const before = await valuesOf(data);
      fc.pre(before.length > 0);
      const place = pick % before.length;
      const { sources, deciding, reached, stops } = await explanationOf(spec, "Result", field, { place });
      expect(stops).toEqual([]);
      const changed = (source: keyof Data) =>
        data[source].map((row, at) =>
          row.map((cell, column) => {
            const has = (list: typeof deciding) =>
              list.some((each) => each.source === source && each.field === LAYOUTS[source][column]);
            const isNamed =
              has(reached) &&
              sources.some((each) => each.source === source && each.source_row === BigInt(at + 1));
            return isNamed || has(deciding) ? cell : (changes++, (cell ?? 0) + 100 + at);
          }),
        );
      expect((await valuesOf({ Source: changed("Source"), Side: changed("Side") }))[place]).toBe(
        before[place],
      );
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 40, endOnFailure: true });
  expect(changes).toBeGreaterThan(400);
}, 180_000);
