import { requireSource } from "../../engine/topology";
import type { Neighbours, Transform } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { bytesReader, rereader } from "../../formats/stored-text";
import type { XmlElement } from "../../pipeline/xml";
import { appendFields, type Field } from "../../values/field";
import type { Value } from "../../values/value";
import { putAsItIs, retyped } from "../options/added-fields";
import { textsOf } from "../options/settings";
import { sideFields } from "./side-inputs";

const namedSources = (settings: XmlElement): string[] =>
  textsOf(settings.children("transforms/transform").map((element) => element.child("name")));

export const streamSchemaMerge: Transform = {
  ids: ["StreamSchema"],
  label: "Stream schema merge",
  family: "join",
  nature: "pure",
  ports: (settings) => ({ infos: namedSources(settings) }),
  passes: (step) =>
    merged(step.settings, step).inputs.map(({ source, columns }) => ({
      sources: [source],
      match: step.fieldsFrom(source).every(({ type }, at) => type === step.outputFields[columns[at]].type)
        ? "values"
        : "unknown",
      columns,
    })),
  configure: (settings, { transformName, environment }) => ({
    open(context) {
      const { fields, inputs } = merged(settings, context);
      return {
        fields,
        async run({ inputFrom, output, note }) {
          for (const { source, columns } of inputs) {
            const carriers = context.fieldsFrom(source).map((field, at): ((cell: Value) => Value) => {
              const target = fields[columns[at]];
              if (field.lazy && target.lazy && field.type !== target.type)
                return bytesReader(field, target, environment);
              if (field.lazy || target.lazy) return rereader(field, target, environment);
              return field.type === target.type
                ? (cell) => cell
                : (cell) => putAsItIs(cell, target, transformName, note);
            });
            await inputFrom(source).forEach((row) => {
              const placed = new Array<Value>(fields.length).fill(null);
              columns.forEach((to, from) => (placed[to] = carriers[from](row[from])));
              output.put(placed);
            });
          }
        },
      };
    },
  }),
};

/** The fields of all streams, and where each stream's go. One that has several types becomes a String. */
function merged(
  settings: XmlElement,
  neighbours: Neighbours,
): { fields: Field[]; inputs: { source: string; columns: number[] }[] } {
  const sources = [...new Set(namedSources(settings).map((name) => requireSource(neighbours.sources, name)))];
  if (sources.length === 0) throw new InspectorError("It lists no transforms to merge.");
  const [unlisted] = neighbours.mainSources;
  if (unlisted) throw new Refusal(`A hop from "${unlisted}", which is not in its list, is not supported.`);
  let fields: Field[] = [];
  const names = new Set<string>();
  const inputs = sources.map((source) => ({
    source,
    columns: sideFields(neighbours, source).map((field) => {
      // A name in another case adds a field, which stays empty.
      if (!names.has(field.name)) fields = appendFields(fields, [{ ...field, origin: undefined }]);
      names.add(field.name);
      const position = fields.findIndex(({ name }) => name.toLowerCase() === field.name.toLowerCase());
      const first = fields[position];
      if (first.type !== field.type) fields[position] = retyped(first, "String");
      return position;
    }),
  }));
  return { fields, inputs };
}
