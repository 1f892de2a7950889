// Pipelines of several ordinary steps, beside a real Hop. Nothing is tuned to them.
import { compareAllWithHop } from "../support/beside-hop.mjs";
import { calculation, chain, salesFile, salesInput, sort, textInput } from "../support/sales.mjs";

const fields = (...field) => ({ fields: { field } });
const named = (...names) => ({ field: names.map((name) => ({ name })) });
const UNSIZED = { length: -1, precision: -1 };

function filter(leftvalue, operator, type, text) {
  const value = {
    name: "constant",
    type,
    text,
    isnull: "N",
    mask: type === "Integer" ? "#" : "",
    ...UNSIZED,
  };
  return {
    type: "FilterRows",
    compare: { condition: { negated: "N", leftvalue, function: operator, value } },
  };
}

const SCRIPT = `var size = quantity == null ? "none" : quantity > 20 ? "bulk" : "retail";
var text = trim(customer.substring(9)) + " " + num2str(price, "0.0");`;

export default async function (bench) {
  const rows = bench.rows(2_000_000);
  const [sales, others] = [
    await salesFile(bench.data, rows, bench.seed),
    await salesFile(bench.data, rows, bench.seed + 1),
  ];
  const Source = salesInput(sales);
  await compareAllWithHop(bench, {
    "Clean a text file": chain({
      Source: textInput(sales),
      Tidy: {
        type: "StringOperations",
        ...fields({ in_stream_name: "email", trim_type: "both", lower_upper: "upper" }),
      },
      Blank: { type: "NullIf", ...fields({ name: "city", value: "Bern 0" }) },
      Keep: filter("city", "IS NOT NULL", "String", ""),
      Last: { type: "SelectValues", fields: named("id", "email", "city", "amount", "ordered") },
    }),
    "Totals by month": chain({
      Source,
      Month: {
        type: "Calculator",
        calculation: [
          calculation("year", "YEAR_OF_DATE", "Integer", "ordered"),
          calculation("month", "MONTH_OF_DATE", "Integer", "ordered"),
        ],
      },
      Sort: sort("year", "month", "paid"),
      Last: {
        ...{ type: "GroupBy", group: named("year", "month", "paid") },
        ...fields(
          { aggregate: "turnover", subject: "amount", type: "SUM" },
          { aggregate: "cities", subject: "city", type: "COUNT_DISTINCT" },
        ),
      },
    }),
    "Lazy, keys and digests": chain({
      Source: salesInput(sales, { lazy_conversion: "Y" }),
      Keep: filter("quantity", ">", "Integer", 5),
      Cut: {
        type: "StringCut",
        ...fields({ in_stream_name: "email", out_stream_name: "user", cut_from: 0, cut_to: 10 }),
      },
      Last: {
        ...{ type: "CheckSum", checksumtype: "SHA-1", resultType: "hexadecimal" },
        ...{ resultfieldName: "digest", fields: named("user", "city") },
      },
    }),
    "Bands and formulas": chain({
      Source,
      Band: {
        ...{ type: "NumberRange", inputField: "price", outputField: "band", fallBackValue: "high" },
        rules: {
          rule: [100, 1000].map((upper_bound) => ({
            lower_bound: 0,
            upper_bound,
            value: `below ${upper_bound}`,
          })),
        },
      },
      Last: {
        type: "Formula",
        formulas: {
          formula: [
            { field_name: "half", formula: "ROUND([price] / 2, 1)", value_type: 1 },
            { field_name: "tag", formula: 'IF([paid], [band], "open")', value_type: 2 },
          ],
        },
      },
    }),
    "Changes since yesterday": {
      transforms: {
        ...{ Source, Others: salesInput(others) },
        Compare: {
          ...{ type: "MergeRows", reference: "Source", compare: "Others", flag_field: "change" },
          ...{ keys: { key: "id" }, values: { value: ["paid", "quantity"] } },
        },
        Last: filter("change", "<>", "String", "identical"),
      },
      chains: [
        ["Source", "Compare", "Last"],
        ["Others", "Compare"],
      ],
    },
    "First three of each customer": chain({
      Source,
      Sort: sort("customer", "ordered", "id"),
      Rank: {
        type: "FieldsChangeSequence",
        start: 1,
        increment: 1,
        resultfieldName: "rank",
        fields: named("customer"),
      },
      Last: filter("rank", "<=", "Integer", 3),
    }),
    "A script with Hop's functions": chain({
      Source: salesInput(await salesFile(bench.data, Math.round(rows / 4), bench.seed)),
      Last: {
        type: "ScriptValueMod",
        jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: "Script", jsScript_script: SCRIPT } },
        ...fields(...["size", "text"].map((name) => ({ name, type: "String" }))),
      },
    }),
  });
}
