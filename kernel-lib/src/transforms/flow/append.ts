import { mergedInputs } from "../../engine/passage";
import type { OpenContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { rereader } from "../../formats/stored-text";
import type { XmlElement } from "../../pipeline/xml";
import type { ValueEnvironment } from "../../values/field";
import { convertedRow } from "../../values/value";
import { sideFields, strictConflict } from "../joins/side-inputs";
import { textsOf } from "../options/settings";

export const append: Transform = {
  ids: ["Append"],
  label: "Append streams",
  family: "flow",
  nature: "pure",
  passes: mergedInputs,
  ports: (settings) => ({ infos: namedSources(settings) }),
  configure: (settings, { environment }) => ({
    open: (context) => open(namedSources(settings), context, environment),
  }),
};

function namedSources(settings: XmlElement): string[] {
  return textsOf([settings.child("head_name"), settings.child("tail_name")]);
}

function open(sources: readonly string[], context: OpenContext, environment: ValueEnvironment): Step {
  if (sources.length !== 2) throw new InspectorError("It needs a head hop and a tail hop.");
  const [head, tail] = sources;
  const fields = sideFields(context, head);
  const tailFields = sideFields(context, tail);
  const conflict = strictConflict(fields, tailFields);
  const rereaders = fields.map((field, at) => rereader(tailFields[at] ?? field, field, environment));
  const fitsOnceConverted = !strictConflict(
    fields,
    tailFields.map((field) => ({ ...field, lazy: undefined })),
  );
  const isLazy = fields.some(({ lazy }) => lazy);
  return {
    fields,
    async run({ inputFrom, output }) {
      let hasHead = false;
      await inputFrom(head).forEach((row) => {
        hasHead = true;
        output.put(row);
      });
      await inputFrom(tail).forEach((row) => {
        // Without a row from the head, Hop takes the tail's fields.
        if (!hasHead && fitsOnceConverted) return output.put(convertedRow(row));
        if (conflict)
          throw new InspectorError(`The rows from "${tail}" must be like those from "${head}": ${conflict}.`);
        output.put(isLazy ? row.map((cell, at) => rereaders[at](cell)) : row);
      });
    },
  };
}
