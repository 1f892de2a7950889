import { registry, TRANSFORMS } from "../../src/transforms/registry";
import { type Case, REFERENCE_RELEASE, setUp } from "../differential/support/case";
import { changeEachColumn, passagesOf } from "../differential/support/field-lineage";
import { square } from "../support/geoprocessing";
import { grid } from "../support/pipelines";

test("every transform that we run declares how it passes rows on", () => {
  expect(TRANSFORMS.filter(({ configure, passes }) => configure && !passes).map(({ ids }) => ids[0])).toEqual(
    [],
  );
});

const feature = (x: number) =>
  `{"type":"Feature","properties":{"x":${x}},"geometry":{"type":"Point","coordinates":[${x},47]}}`;
const Main = grid(
  ["id", "shape:Geometry", "wkt", "reach:Number", "feature"],
  [
    ["a", `SRID=4326;${square(0, 0)}`, "POINT (1 1)", 1, feature(1)],
    ["a", `SRID=4326;${square(1, 0, 3)}`, "MULTIPOINT ((2 1), (3 3))", 2, feature(2)],
    ["b", `SRID=4326;${square(9, 9, 4)}`, "POINT (9 9)", 9, feature(3)],
  ],
);
const Zones = grid(
  ["zone", "geom"],
  [
    ["low", square(0, 0, 2)],
    ["high", square(2, 2, 2)],
  ],
);

const edit = (type: string, settings: object): Case => ({
  transforms: { Main, Edit: { type, ...settings }, Bad: { type: "Dummy" } },
  errors: [{ source_transform: "Edit", target_transform: "Bad" }],
});
const join = (type: string, settings: object): Case => ({
  transforms: { Main, Zones, Edit: { type, infoTransformName: "Zones", ...settings } },
  hops: ["Main > Edit", "Zones > Edit"],
});
const operation = (settings: object) =>
  edit("GEOMETRY_OPERATION_TRANSFORM", { outputFieldName: "out", ...settings });
const predicate = (settings: object) =>
  join("SPATIAL_PREDICATE_TRANSFORM", { operationId: "intersects", ...settings });

// Beside each case: the input fields that are seen to change another field, without deciding on the rows.
test.each<[string, Case, string[]]>([
  [
    "calculator",
    edit("GEOMETRY_CALCULATOR_TRANSFORM", { operationId: "AREA", outputFieldName: "out" }),
    ["shape out"],
  ],
  [
    "buffer",
    operation({ operationId: "buffer", distanceMode: "FIELD", distanceFieldName: "reach" }),
    ["shape out", "reach out"],
  ],
  [
    "union in place",
    operation({ operationId: "union", secondaryGeometryFieldName: "wkt", outputMode: "REPLACE" }),
    ["wkt shape"],
  ],
  ["explode", operation({ operationId: "explode", primaryGeometryFieldName: "wkt" }), []],
  [
    "a result whose name is taken",
    operation({ operationId: "centroid", primaryGeometryFieldName: "wkt", outputFieldName: "shape" }),
    ["wkt shape"],
  ],
  [
    "converter",
    edit("GEOMETRY_CONVERTER_TRANSFORM", {
      input_format: "WKT_EWKT",
      input_field: "wkt",
      output_format: "WKT",
      output_field: "id",
      overwrite_existing_fields: true,
    }),
    ["wkt id"],
  ],
  [
    "reproject",
    edit("GEOMETRY_REPROJECT_TRANSFORM", { geometry_field: "shape", output_field: "out", target_epsg: 3857 }),
    ["shape out"],
  ],
  [
    "decoder",
    edit("SOGIS_GEOJSON_FEATURE_DECODER", { inputField: "feature" }),
    ["feature geometry", "feature properties_json", "feature geojson_context_json"],
  ],
  [
    "encoder",
    edit("SOGIS_GEOJSON_FEATURE_ENCODER", {
      geometryField: "shape",
      profile: "RFC7946",
      mappingsJson: '[{"pointer":"/r","field":"reach","type":"NUMBER"}]',
    }),
    ["shape feature_json", "reach feature_json"],
  ],
  ["predicate", predicate({ booleanFieldName: "out" }), ["shape out"]],
  ["predicate that filters", predicate({ resultMode: "KEEP_MATCHED" }), []],
  ["predicate that joins", predicate({ resultMode: "INNER_JOIN" }), ["zone b_zone"]],
  [
    "overlay",
    join("LAYER_OVERLAY_TRANSFORM", { operationId: "identity", outputFieldName: "out" }),
    ["zone b_zone"],
  ],
  [
    "aggregate",
    edit("LAYER_AGGREGATE_TRANSFORM", {
      operationId: "collect",
      groupFieldNames: "id",
      outputFieldName: "out",
    }),
    ["shape out"],
  ],
  [
    "coverage",
    edit("COVERAGE_OPERATION_TRANSFORM", { operationId: "coverage_validate", groupFieldNames: "id" }),
    [
      "id coverage_is_valid",
      "id coverage_error",
      "id coverage_error_type",
      "shape coverage_is_valid",
      "shape coverage_error",
      "shape coverage_error_type",
    ],
  ],
])("fields are made as declared: %s", async (_, spec, expected) => {
  const { untruths, effects } = await changeEachColumn(spec);
  const pairs = effects.map((effect) => effect.split('"').filter((_, at) => at === 1 || at === 5));
  expect(untruths).toEqual([]);
  expect(pairs.some(([from, to]) => from === to || spec.transforms.Edit.groupFieldNames)).toBe(true);
  expect(pairs.filter(([from, to]) => from !== to).map((pair) => pair.join(" "))).toEqual(expected);
});

test("an untrue declaration is found", async () => {
  const transform = registry("GEOMETRY_CALCULATOR_TRANSFORM")!;
  jest.spyOn(transform, "passes").mockReturnValueOnce([{ sources: ["Main"], match: "order" }]);
  const { untruths } = await changeEachColumn(
    edit(transform.ids[0], { operationId: "AREA", outputFieldName: "out" }),
  );
  expect(untruths).toEqual(['"shape" of "Main" makes "out" of "Edit"']);
});

test.each<[string, object, object]>([
  [
    "Janino",
    {
      formula: [
        { field_name: "sum", formula_string: "one + two" },
        { formula_string: "sum * 2", replace_field: "three" },
      ],
    },
    { match: "order", makes: [undefined, undefined, [0, 1], [0, 1]] },
  ],
  ["JavaFilter", { condition: "two > 1" }, { match: "values", decidedBy: [1] }],
  [
    "AddXML",
    { fields: { field: [{ name: "THREE" }, { name: "one" }] } },
    { makes: [undefined, undefined, undefined, [2, 0]] },
  ],
  [
    "StandardizePhoneNumber",
    { fields: { field: { input: "one", country: "two", isvalidnumber: "sum" } } },
    { match: "order", makes: [[0, 1], undefined, undefined, [0, 1]] },
  ],
  ["TypeExitEdi2XmlTransform", { inputfield: "two" }, { makes: [undefined, [1], undefined, undefined] }],
  ["DBProc", { lookup: { arg: { name: "two" } } }, { makes: [undefined, undefined, undefined, [1]] }],
  ["DynamicSqlRow", { sql_fieldname: "three" }, { match: "values", decidedBy: [2] }],
  ["Tika", { "file-in-field": true, "dynamic-filename-field": "one" }, { decidedBy: [0] }],
  ["DetectLanguage", { corpusField: "two" }, { match: "values", decidedBy: [1] }],
])("%s, which only Hop runs, says which fields it uses", async (type, settings, expected) => {
  const { topology } = await setUp({ transforms: { Main, Edit: { type, ...settings } } }, REFERENCE_RELEASE);
  const fields = ["one", "two", "three", "sum"].map((name) => ({ name, type: "String" as const }));
  const input = { stream: topology.streamOnHop("Main", "Edit"), fields: fields.slice(0, 3) };
  expect(passagesOf(topology, "Edit", [input], fields)).toMatchObject([expected]);
});
