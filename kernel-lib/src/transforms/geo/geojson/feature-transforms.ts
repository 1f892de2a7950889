import { InspectorError } from "../../../errors";
import { ExactObject } from "../../../formats/geojson/document";
import { objectOf } from "../../../formats/geojson/raw-json";
import type { XmlElement } from "../../../pipeline/xml";
import { type Field, indexOfField, positionsOf, requireField } from "../../../values/field";
import { type Row, usable } from "../../../values/value";
import { Rejected } from "../../steps/program";
import { type Planner, rowByRow } from "../../steps/row-by-row";
import { decodedFields, decodeFeature } from "./decode";
import { featureEncoder } from "./encode";
import { rowOptions } from "./options";

/** Adds the geometry, properties, id and context of the Feature that a field holds as text. */
export const geoJsonFeatureDecoder = rowByRow({
  ids: ["SOGIS_GEOJSON_FEATURE_DECODER"],
  label: "GeoJSON Feature Decoder",
  family: "geometry",
  nature: "pure",
  configure(settings, context) {
    const options = rowOptions(settings, context.variables);
    const inputField = context.variables.resolve(settings.text("inputField") ?? "feature_json");
    const added = decodedFields(options, context.environment);
    return appending(settings, added, inputField, (fields) => {
      const position = requireField(fields, inputField);
      if (fields[position].type !== "String")
        throw new InspectorError(`The field "${inputField}" must be a String.`);
      return [
        [position],
        ([text]) =>
          text === null
            ? []
            : decodeFeature(new ExactObject(usable(text, fields[position]) as string), undefined, options),
      ];
    });
  },
});

/** Adds a row's Feature as text. */
export const geoJsonFeatureEncoder = rowByRow({
  ids: ["SOGIS_GEOJSON_FEATURE_ENCODER"],
  label: "GeoJSON Feature Encoder",
  family: "geometry",
  nature: "pure",
  configure(settings, { variables }) {
    const options = rowOptions(settings, variables);
    const name = variables.resolve(settings.text("outputField") ?? "feature_json");
    return appending(settings, [{ name, type: "String" }], options.geometryField, (fields) => {
      const { geometryField, mappings, fallbackField, propertiesField, idField, contextField } = options;
      const reads = [
        ...positionsOf(fields, [geometryField, ...mappings.map(({ field }) => field)]),
        ...[fallbackField, propertiesField, idField, contextField].map((name) => indexOfField(fields, name)),
      ].filter((position) => position >= 0);
      const encode = featureEncoder(
        reads.map((position) => fields[position]),
        options,
      );
      function textOf(values: Row): Row {
        const { feature, root } = encode(values);
        // A Feature by itself is its own document, so it takes the members of its collection.
        const members = [...feature];
        const place = members.findIndex(([member]) => member === "properties");
        members.splice(place, 0, ...[...root].filter(([member]) => !feature.has(member)));
        return [objectOf(members)];
      }
      return [reads, textOf];
    });
  },
});

function appending(
  settings: XmlElement,
  added: readonly Field[],
  blamedField: string,
  prepare: (fields: readonly Field[]) => [reads: number[], compute: (values: Row) => Row],
): Planner {
  const onError = settings.text("onDataError")?.trim() ?? "FAIL";
  if (!/^(FAIL|RETURN_NULL|ROUTE_TO_ERROR)$/.test(onError))
    throw new InspectorError(`There is no error mode ${onError}.`);
  return (row, { handlesErrors }) => {
    if (onError === "ROUTE_TO_ERROR" && !handlesErrors)
      throw new InspectorError("ROUTE_TO_ERROR needs an error hop.");
    const taken = added.find(({ name }) => indexOfField(row.input, name) >= 0);
    if (taken) throw new InspectorError(`There is a field "${taken.name}" already.`);
    const [reads, compute] = prepare(row.input);
    row.addAll(added, reads, (values) => {
      try {
        return compute(values);
      } catch (error) {
        if (onError === "FAIL" || !(error instanceof InspectorError)) throw error;
        if (onError === "RETURN_NULL") return [];
        throw new Rejected(error.message, "GEOJSON_DATA_ERROR", blamedField);
      }
    });
  };
}
