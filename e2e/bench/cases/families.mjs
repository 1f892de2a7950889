// A pipeline for each family of transforms that the everyday ones leave out, beside a real Hop.
import { join } from "node:path";
import { compareAllWithHop } from "../support/beside-hop.mjs";
import { csvOf } from "../support/data.mjs";
import { csvInput } from "../support/project.mjs";
import { chain, salesFile, salesInput, sort } from "../support/sales.mjs";

const named = (...names) => ({ field: names.map((name) => ({ name })) });
const CUSTOMERS = "SELECT 'Customer ' || range AS name, range % 26 AS region FROM range(180000)";

export default async function (bench) {
  const Source = salesInput(await salesFile(bench.data, bench.rows(1_000_000), bench.seed));
  const customers = await csvOf(join(bench.data, "named-customers.csv"), CUSTOMERS);
  const ten = { name: "constant", type: "Integer", text: 10, isnull: "N", mask: "#" };
  await compareAllWithHop(bench, {
    "Filter, stream lookup": {
      transforms: {
        Source,
        Customers: csvInput(customers, { name: "String", region: "Integer" }),
        Filter: {
          type: "FilterRows",
          compare: { condition: { negated: "N", leftvalue: "quantity", function: ">", value: ten } },
        },
        Last: {
          ...{ type: "StreamLookup", from: "Customers" },
          lookup: {
            key: { name: "customer", field: "name" },
            value: { name: "region", rename: "region", type: "Integer" },
          },
        },
      },
      chains: [
        ["Source", "Filter", "Last"],
        ["Customers", "Last"],
      ],
    },
    "Split, concatenate, checksum": chain({
      Source,
      Split: {
        ...{ type: "FieldSplitter", splitfield: "email", delimiter: "@" },
        fields: { field: ["user", "domain"].map((name) => ({ name, type: "String" })) },
      },
      Concatenate: {
        ...{ type: "ConcatFields", separator: "/", ConcatFields: { targetFieldName: "label" } },
        fields: {
          field: ["city", "user"].map((name) => ({ name, type: "String", length: -1, precision: -1 })),
        },
      },
      Last: {
        type: "CheckSum",
        checksumtype: "MD5",
        resultType: "hexadecimal",
        resultfieldName: "digest",
        fields: named("label", "id"),
      },
    }),
    Formula: chain({
      Source,
      Last: {
        type: "Formula",
        formulas: {
          formula: {
            field_name: "net",
            formula: "IF([price]>100, ROUND([price]*0.9, 2), [price])",
            value_type: 1,
          },
        },
      },
    }),
    "Unique rows by hash": chain({
      Source,
      Last: { type: "UniqueRowsByHashSet", store_values: "Y", fields: named("customer", "city") },
    }),
    "Sort, group by": chain({
      Source,
      Sort: sort("customer"),
      Last: {
        ...{ type: "GroupBy", group: named("customer") },
        fields: {
          field: [
            ["SUM", "amount"],
            ["MIN", "ordered"],
          ].map(([type, subject]) => ({ aggregate: type, subject, type })),
        },
      },
    }),
    "Rows from fields": chain({
      Source,
      Last: {
        ...{ type: "Normaliser", typefield: "kind" },
        fields: { field: ["customer", "city", "email"].map((name) => ({ name, value: name, norm: "text" })) },
      },
    }),
  });
}
