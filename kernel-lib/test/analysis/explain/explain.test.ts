import { csvSource, DUMMY } from "../../support/jobs";
import { grid, pipelineXml, savePipeline } from "../../support/pipelines";
import {
  errorHop,
  explanationOf,
  joinOf,
  lostOf,
  sortOn,
  traceOf,
  comparison,
  filterOn,
} from "../lineage/support";
import { calculating, fieldsOf, grouping, lookingUp } from "./support";

const ORDERS = ["id;canton;kind;count", "1;SO;a;3", "2;BE;a;4", "3;SO;b;5", "4;SO;c;4", "5;BE;b;3"];
const RATES = [
  ["a", 10],
  ["b", 12],
  ["c", 11],
  ["d", 9],
];

function report(orders = ORDERS, rates: (string | number)[][] = RATES, csv = {}) {
  const transforms = {
    Orders: csvSource(undefined, {
      fields: fieldsOf("id:Integer", "canton", "kind", "count:Integer"),
      ...csv,
    }),
    Rates: grid(["kind", "rate:Integer"], rates),
    Rate: lookingUp("Rates", "kind", "rate", 0),
    Amount: calculating("amount MULTIPLY count rate"),
    Sum: grouping(["canton"], { total: "SUM(amount)", rows: "COUNT_ANY()" }),
  };
  return savePipeline(
    { transforms, hops: ["Orders > Rate > Amount > Sum", "Rates > Rate"] },
    { "data.csv": orders.join("\n") },
  );
}
const total = (...given: Parameters<typeof report>) =>
  explanationOf(report(...given), "Sum", "total", { canton: "SO" });

describe("a sum", () => {
  test("opens into its rows, largest first, and ends at their lines", async () => {
    const { account, aggregates, sources, deciding } = await total();
    expect(account.map(({ text }) => text)).toEqual([
      'total = 134 at "Sum", where canton = SO',
      '"Sum": total = 134 is the sum of amount, over 3 rows',
      '"Amount": amount = count × rate, such as 5 × 12 = 60',
      '"Rate": rate from the partner in "Rates", such as rate = 12 for kind = "b"',
      '"Rates": rate from 3 rows, such as rate = 12 in row 2',
      '"Orders": count and kind from 3 rows of data.csv, such as count = 5, kind = "b" in line 4',
      'Which rows count also depends on canton and kind of "Orders"; kind of "Rates".',
    ]);
    expect(aggregates[0].map((row) => [row.id, row.explain_percent])).toEqual([
      [3n, 44.7761],
      [4n, 32.8358],
      [1n, 22.3881],
    ]);
    expect(sources.map((row) => [row.source, row.source_line ?? row.source_row])).toEqual([
      ...[1n, 2n, 3n].map((row) => ["Rates", row]),
      ...[2n, 4n, 5n].map((line) => ["Orders", line]),
    ]);
    expect(deciding).toContainEqual({ source: "Orders", field: "canton" });
  });

  test("points out a duplicate, a miss and a null, also with lazy conversion", async () => {
    const orders = [...ORDERS, "3;SO;b;5", "6;SO;A ;4", "7;SO;a;"];
    const { findings, aggregates } = await total(orders);
    expect(findings).toEqual([
      'Missed: 1 row at "Rate". No partner in "Rates" for kind = "A ": kind = "a" differs only in spaces and case. It takes the default rate = 0.',
      'Duplicate: 2 rows of "Orders" have id = 3, in data.csv, lines 4 and 7.',
      'Null: "Sum" leaves 1 row without a value out of the sum of amount.',
    ]);
    expect(aggregates[0].map((row) => row.explain_note)).toEqual([
      "duplicate id",
      "duplicate id",
      null,
      null,
      'no partner at "Rate"',
      "null, left out",
    ]);
    expect((await total(orders.slice(0, -1), RATES, { lazy_conversion: true })).findings).toEqual(
      findings.slice(0, 2),
    );
  });

  test.each([
    [120, 'Far from the rest: at "Rates", rate = 120, in row 2. The others lie between 9 and 11.'],
    [1, 'Far from the rest: at "Rates", rate = 1, in row 2. The others lie between 9 and 11.'],
  ])("points out a rate of %d", async (rate, finding) => {
    expect((await total(ORDERS, RATES.with(1, ["b", rate]))).findings).toEqual([finding]);
  });

  test("names the last of a lookup's rows with one key", async () => {
    const { findings, sources } = await total(ORDERS, [...RATES, ["a", 13]]);
    expect(findings).toEqual(['Duplicate: 2 rows of "Rates" have kind = "a", and "Rate" takes the last.']);
    expect(sources.flatMap((row) => row.rate ?? [])).toEqual([12n, 11n, 13n]);
  });

  test("of a count has the rows that were counted, and no partners", async () => {
    const { sources } = await explanationOf(report(), "Sum", "rows", { canton: "BE" });
    expect(sources.map(({ id }) => id)).toEqual([2n, 5n]);
  });

  test("over unsorted rows has only its own run", async () => {
    const Source = grid(
      ["key", "n:Integer"],
      [
        ["a", 1],
        ["a", 2],
        ["b", 4],
        ["a", 8],
      ],
    );
    const Sum = grouping(["key"], { total: "SUM(n)" }, { type: "GroupBy" });
    const { sources } = await explanationOf({ transforms: { Source, Sum } }, "Sum", "total", { total: 8 });
    expect(sources.map(({ n }) => n)).toEqual([8n]);
  });
});

test("lines count line breaks in values, and rejected rows", async () => {
  const data = 'id;name\n1;"a\nb"\nx;c\n2;d\n';
  const spec = {
    transforms: { Source: csvSource(undefined, { newline_possible: true }), Result: DUMMY, Bad: DUMMY },
    hops: ["Source > Result", "Source > Bad"],
    errors: [errorHop("Source", "Bad")],
  };
  const { steps } = await explanationOf(savePipeline(spec, { "data.csv": data }), "Result", "name", {
    id: 2,
  });
  expect(steps).toEqual(['"Source": name = "d" in data.csv, line 5']);
});

test("one value shows each calculation, conversion and partner with its values", async () => {
  const transforms = {
    Source: grid(
      ["id:Integer", "text"],
      [
        [1, "1,50"],
        [2, "2,25"],
      ],
    ),
    Convert: {
      type: "SelectValues",
      fields: {
        meta: { name: "text", rename: "price", type: "Number", conversion_mask: "#.##", decimal_symbol: "," },
      },
    },
    Counts: grid(["key:Integer", "n:Integer"], [[2, 4]]),
    Join: joinOf("Convert", "Counts", "id", "key", "LEFT OUTER"),
    Twice: calculating("_sum ADD n id", "m MULTIPLY _sum n"),
    Formula: {
      type: "Formula",
      formulas: { formula: { field_name: "cost", formula: "[price] * [m]", value_type: "Number" } },
    },
  };
  const spec = { transforms, hops: ["Source > Convert > Join > Twice > Formula", "Counts > Join"] };
  expect((await explanationOf(spec, "Formula", "cost", { id: 2 })).steps).toEqual([
    '"Formula": cost = price * m = 2.25 * 24 = 54.0',
    '"Twice": m = (n + id) × n = (4 + 2) × 4 = 24',
    '"Join": n = 4 from the partner in "Counts" with key = 2',
    '"Counts": n = 4 in row 1',
    '"Convert": price = text as Number with the mask "#.##" and the decimal symbol "," = 2.25',
    '"Source": text = "2,25", id = 2 in row 2',
  ]);
  expect((await explanationOf(spec, "Join", "n", { id: 1 })).findings).toEqual([
    'Missed: 1 row at "Join". No partner in "Counts" for id = 1: the key is absent there.',
  ]);
});

test("it says where it stops, and what is wrong with a question", async () => {
  const Source = grid(["n:Integer"], [[1], [2]]);
  const Flat = { type: "Flattener", field_name: "n", fields: { field: [{ name: "a" }, { name: "b" }] } };
  const spec = { transforms: { Source, Flat } };
  expect((await explanationOf(spec, "Flat", "a")).stops).toEqual([
    'It stops at "Flat": it makes one row of several, and which ones cannot be told.',
  ]);
  await expect(explanationOf(spec, "Source", "n")).rejects.toThrow('"Source" gives 2 rows. Say which one');
  await expect(explanationOf(spec, "Source", "n", { n: 3 })).rejects.toThrow('No row of "Source" has n = 3');
  await expect(explanationOf(spec, "Source", "m", { n: 1 })).rejects.toThrow('"m"');
});

test("trace has the same words for a missed lookup", async () => {
  const { steps } = await traceOf(report([...ORDERS, "6;SO;x;4"]), { id: 6 });
  expect(steps[1].outcome).toContain(
    'No partner in "Rates" for kind = "x": the key is absent there. It takes the default rate = 0.',
  );
});

describe("a mapping", () => {
  const child = pipelineXml({
    transforms: {
      In: { type: "MappingInput", fields: fieldsOf("x:Integer") },
      Large: filterOn(comparison("x", ">", 1)),
      Square: calculating("y MULTIPLY x x"),
      Sort: sortOn("y"),
      Keep: { type: "SelectValues", fields: { field: { name: "y" } } },
      Out: { type: "MappingOutput" },
    },
  });
  const Mapping = {
    type: "SimpleMapping",
    filename: "${PROJECT_HOME}/child.hpl",
    mappings: { input: { mapping: { connector: { parent: "id", child: "x" } } } },
  };
  const file = () =>
    savePipeline(
      { transforms: { Source: grid(["id:Integer"], [[3], [1], [2]]), Mapping, Result: DUMMY } },
      { "child.hpl": child },
    );

  test("is explained from within", async () => {
    expect((await explanationOf(file(), "Result", "y", { y: 9 })).steps).toEqual([
      '"Mapping": y from child.hpl',
      '"child.hpl › Square": y = x × x = 3 × 3 = 9',
      '"Source": id = 3 in row 1',
    ]);
  });

  test("tells lost and trace where a row ends", async () => {
    expect((await lostOf(file())).reasons).toEqual([
      [1n, "Mapping", expect.stringMatching(/^In child.hpl, at "Large": .*x > 1/)],
    ]);
    const { steps } = await traceOf(file(), { id: 2 });
    expect(steps.map(({ transform }) => transform)).toEqual([
      "Source",
      ...["Large", "Square", "Sort", "Keep"].map((name) => `Mapping › ${name}`),
      "Mapping",
      "Result",
    ]);
  });
});
