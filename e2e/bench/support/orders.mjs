// Orders of 100,000 customers, and the pipelines that work on them.
import { join } from "node:path";
import { csvOf } from "./data.mjs";
import { csvInput } from "./project.mjs";

const CUSTOMERS = 100_000;
const ORDER_TYPES = {
  id: "Integer",
  customer: "Integer",
  product: "String",
  quantity: "Integer",
  price: "Number",
  ordered: "Date",
};

export async function ordersInput(folder, rowCount, settings) {
  const query = `SELECT range AS id, hash(range) % ${CUSTOMERS} AS customer, 'Product ' || hash(range + 1) % 5000 AS product,
    1 + hash(range + 2) % 10 AS quantity, hash(range + 3) % 100000 / 100 AS price,
    DATE '2020-01-01' + (hash(range + 4) % 2000)::INTEGER AS ordered FROM range(${rowCount})`;
  return csvInput(await csvOf(join(folder, `orders-${rowCount}.csv`), query), ORDER_TYPES, settings);
}

/** Keeps nine rows of ten, multiplies two fields, and looks two others up. It ends in "Last". */
export async function enrichment(folder, rowCount, settings) {
  const query = `SELECT range AS id, 'Customer ' || hash(range) % 1000000 AS name, 'Region ' || range % 26 AS region FROM range(${CUSTOMERS})`;
  const customers = await csvOf(join(folder, "customers.csv"), query);
  const one = { name: "constant", type: "Integer", text: 1, isnull: "N", mask: "#" };
  const transforms = {
    Orders: await ordersInput(folder, rowCount, settings),
    Customers: csvInput(customers, { id: "Integer", name: "String", region: "String" }),
    Filter: {
      type: "FilterRows",
      compare: { condition: { negated: "N", leftvalue: "quantity", function: ">", value: one } },
    },
    Calculate: {
      type: "Calculator",
      calculation: {
        field_name: "total",
        calc_type: "MULTIPLY",
        field_a: "price",
        field_b: "quantity",
        value_type: "Number",
      },
    },
    Last: {
      type: "StreamLookup",
      from: "Customers",
      lookup: {
        key: { name: "customer", field: "id" },
        value: ["name", "region"].map((name) => ({ name, rename: name, type: "String" })),
      },
    },
  };
  return {
    transforms,
    chains: [
      ["Orders", "Filter", "Calculate", "Last"],
      ["Customers", "Last"],
    ],
  };
}

/** `aggregates` are pairs of a kind and its subject. It ends in "Last". */
export function sortAndGroup(Source, keys, aggregates) {
  const transforms = {
    Source,
    Sort: {
      type: "SortRows",
      directory: "${java.io.tmpdir}",
      prefix: "out",
      sort_size: 1_000_000,
      fields: { field: keys.map((name) => ({ name, ascending: "Y", case_sensitive: "Y" })) },
    },
    Last: {
      type: "GroupBy",
      group: { field: keys.map((name) => ({ name })) },
      fields: {
        field: aggregates.map(([type, subject]) => ({ aggregate: `${type} ${subject}`, subject, type })),
      },
    },
  };
  return { transforms, chains: [Object.keys(transforms)] };
}
