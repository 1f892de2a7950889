// Sales with ten typed columns, as an export from a Swiss shop would have them, and everyday pipelines on them.
import { join } from "node:path";
import { csvOf } from "./data.mjs";
import { jsonInput, xmlInput } from "./documents.mjs";

const FIELDS = [
  { name: "id", type: "Integer", format: "#" },
  { name: "customer", type: "String" },
  { name: "city", type: "String" },
  { name: "email", type: "String" },
  { name: "quantity", type: "Integer", format: "#" },
  { name: "price", type: "Number", format: "#,##0.00", decimal: ".", group: "'" },
  { name: "amount", type: "BigNumber", format: "#.00", decimal: ".", length: 14, precision: 2 },
  { name: "ordered", type: "Date", format: "dd.MM.yyyy" },
  { name: "shipped", type: "Timestamp", format: "yyyy-MM-dd HH:mm:ss.SSS" },
  { name: "paid", type: "Boolean" },
];
const CITIES = ["Zürich", "Genève", "Basel", "Lausanne", "Bern", "Winterthur", "Luzern", "St. Gallen"];

/** One row in fifty has no quantity, and one in twenty is not shipped. */
export function salesQuery(rowCount, seed) {
  const pick = (salt, count) => `(hash(range, ${seed}, ${salt}) % ${count})::BIGINT`;
  return `SELECT range AS id, 'Customer ' || ${pick(1, 200_000)} AS customer,
    ${JSON.stringify(CITIES).replaceAll('"', "'")}[1 + ${pick(2, CITIES.length)}] || ' ' || ${pick(3, 100)} AS city,
    'user' || ${pick(4, 1_000_000)} || '@shop' || ${pick(5, 50)} || '.example' AS email,
    nullif(${pick(6, 50)}, 0) AS quantity, replace(format('{:,.2f}', ${pick(7, 500_000)} / 100), ',', '''') AS price,
    (${pick(8, 100_000_000)} / 100)::DECIMAL(14, 2) AS amount,
    strftime(DATE '2020-01-01' + ${pick(9, 2000)}::INTEGER, '%d.%m.%Y') AS ordered,
    CASE WHEN ${pick(10, 20)} > 0 THEN strftime(make_timestamp_ms(1600000000000 + ${pick(11, 150_000_000_000)}), '%Y-%m-%d %H:%M:%S.%g') END AS shipped,
    CASE WHEN ${pick(12, 3)} > 0 THEN 'Y' ELSE 'N' END AS paid FROM range(${rowCount})`;
}

export function salesFile(folder, rowCount, seed = 1) {
  return csvOf(join(folder, `sales-${rowCount}-${seed}.csv`), salesQuery(rowCount, seed));
}

const DIALECT = { separator: ",", enclosure: '"', header: "Y", encoding: "UTF-8", fields: { field: FIELDS } };

export const salesInput = (filename, settings) => ({
  ...{ type: "CSVInput", filename, ...DIALECT, buffer_size: 50000, lazy_conversion: "N" },
  ...settings,
});

export const textInput = (name) => ({
  ...{ type: "TextFileInput2", ...DIALECT, nr_headerlines: 1, format: "mixed", noempty: "Y", limit: 0 },
  date_format_locale: "en_US",
  file: {
    name,
    filemask: "",
    exclude_filemask: "",
    file_required: "Y",
    include_subfolders: "N",
    type: "CSV",
    compression: "None",
  },
});

export const sort = (...keys) => ({
  ...{ type: "SortRows", directory: "${java.io.tmpdir}", prefix: "out", sort_size: 1_000_000 },
  fields: { field: keys.map((name) => ({ name, ascending: "Y", case_sensitive: "Y" })) },
});

export const calculation = (field_name, calc_type, value_type, field_a, field_b) => ({
  ...{ field_name, calc_type, value_type, field_a, field_b },
  ...{ value_length: -1, value_precision: -1 },
});

export const chain = (transforms) => ({ transforms, chains: [Object.keys(transforms)] });

/** By name. Each ends in the transform "Last". The last three have a quarter of the rows. */
export async function everydayPipelines(folder, rowCount, seed = 1) {
  const sales = await salesFile(folder, rowCount, seed);
  const others = await salesFile(folder, rowCount, seed + 1);
  const aggregates = { SUM: "amount", AVERAGE: "price", MAX: "ordered", COUNT_ALL: "id" };
  const Source = salesInput(sales);
  const quarter = Math.round(rowCount / 4);
  const script = "var gross = price * 1.081;\nvar label = city.toUpperCase() + ': ' + customer;";
  return {
    "Typed CSV": chain({ Last: Source }),
    "Lazy CSV": chain({ Last: salesInput(sales, { lazy_conversion: "Y" }) }),
    "Text file, memory group": chain({
      Source: textInput(sales),
      Last: {
        type: "MemoryGroupBy",
        group: { field: [{ name: "city" }, { name: "paid" }] },
        fields: {
          field: Object.entries(aggregates).map(([type, subject]) => ({ aggregate: type, subject, type })),
        },
      },
    }),
    "String operations, regex": chain({
      Source,
      Clean: {
        type: "StringOperations",
        fields: {
          field: [
            { in_stream_name: "customer", trim_type: "both", lower_upper: "upper" },
            { in_stream_name: "city", out_stream_name: "town", digits: "remove_digits" },
          ],
        },
      },
      Replace: {
        type: "ReplaceString",
        fields: {
          field: {
            in_stream_name: "email",
            use_regex: "Y",
            replace_string: "\\.example$",
            replace_by_string: ".ch",
          },
        },
      },
      Last: {
        ...{ type: "RegexEval", matcher: "email", resultfieldname: "valid", allowcapturegroups: "Y" },
        script: "([a-z0-9]+)@(.+)",
        fields: { field: ["user", "domain"].map((name) => ({ name, type: "String" })) },
      },
    }),
    "Dates and decimals": chain({
      Source,
      Fill: {
        type: "IfNull",
        selectFields: "Y",
        fields: { field: { name: "quantity", value: 1, mask: "#" } },
      },
      Calculate: {
        type: "Calculator",
        calculation: [
          calculation("total", "MULTIPLY", "BigNumber", "amount", "quantity"),
          calculation("due", "ADD_DAYS", "Date", "ordered", "quantity"),
          calculation("year", "YEAR_OF_DATE", "Integer", "ordered"),
          calculation("days", "DATE_DIFF", "Integer", "due", "ordered"),
        ],
      },
      Last: {
        type: "SelectValues",
        fields: {
          meta: [
            { name: "due", rename: "due", type: "String", conversion_mask: "yyyy-MM-dd" },
            { name: "price", rename: "price", type: "String", conversion_mask: "0.00" },
          ],
        },
      },
    }),
    "Sort by two texts": chain({ Source, Last: sort("city", "email") }),
    "Two sorts, merge join": {
      transforms: {
        ...{ Source, Others: salesInput(others), Sort: sort("id"), "Sort others": sort("id") },
        Last: {
          ...{ type: "MergeJoin", join_type: "INNER", transform1: "Sort", transform2: "Sort others" },
          ...{ keys_1: { key: "id" }, keys_2: { key: "id" } },
        },
      },
      chains: [
        ["Source", "Sort", "Last"],
        ["Others", "Sort others", "Last"],
      ],
    },
    "JavaScript, two lines": chain({
      Source: salesInput(await salesFile(folder, quarter, seed)),
      Last: {
        type: "ScriptValueMod",
        jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: "Script", jsScript_script: script } },
        fields: {
          field: [
            { name: "gross", type: "Number" },
            { name: "label", type: "String" },
          ],
        },
      },
    }),
    JSON: chain({ Last: await jsonInput(folder, quarter) }),
    // Without a prune path, Hop's time grows with the square of the rows.
    XML: chain({ Last: { ...(await xmlInput(folder, quarter)), prunePath: "/orders/order" } }),
  };
}
