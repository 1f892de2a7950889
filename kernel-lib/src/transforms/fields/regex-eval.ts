import type { ConfigureContext, OpenContext, Step, Transform } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { javaRegex } from "../../formats/java-regex";
import type { XmlElement } from "../../pipeline/xml";
import { nullTest } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import type { Field } from "../../values/field";
import { indexOfField, requireField } from "../../values/fields";
import type { Row } from "../../values/value";
import { retyped, uniquelyNamed } from "../options/added-fields";
import { withoutBlanks } from "../options/field-definition";
import { requireText, textOr } from "../options/settings";
import { editingStep, lazyFieldError, withValue } from "./row-mapping";
import { readPart } from "./text/text-part";

const FLAGS = { caseinsensitive: "i", comment: "x", dotall: "s", multiline: "m", unicode: "u", unix: "d" };

export const regexEval: Transform = {
  ids: ["RegexEval"],
  configure(settings, context) {
    if (settings.flag("canoneq"))
      throw new Refusal(`"Ignore differences in Unicode encodings" is not supported.`);
    const flags = Object.entries(FLAGS).flatMap(([tag, flag]) => (settings.flag(tag) ? `(?${flag})` : []));
    const script = textOr(settings, "script", "");
    const pattern = flags.join("") + (settings.flag("usevar") ? context.variables.resolve(script) : script);
    const expression = javaRegex(pattern, { whole: true });
    return { effects: {}, open: (opening) => open(settings, expression, context, opening) };
  },
};

function open(
  settings: XmlElement,
  expression: RegExp,
  { variables, environment }: ConfigureContext,
  { inputFields, handlesErrors }: OpenContext,
): Step {
  const fields = [...inputFields];
  const place = (added: Field): number => {
    const index = settings.flag("replacefields") ? indexOfField(fields, added.name) : -1;
    if (index < 0) return fields.push(uniquelyNamed(withoutBlanks(added), fields)) - 1;
    if (fields[index].lazy) throw new Refusal(lazyFieldError(fields[index]).message);
    fields[index] = withoutBlanks({
      ...retyped(fields[index], added.type),
      ...added,
      name: fields[index].name,
    });
    return index;
  };

  const capturing = settings.flag("allowcapturegroups");
  const resultName = variables.resolve(settings.text("resultfieldname"));
  if (!resultName && !capturing) throw new InspectorError(`The setting "Result field name" is empty.`);
  const resultIndex = resultName ? place({ name: resultName, type: "Boolean" }) : -1;
  const captures = (capturing ? settings.children("fields/field") : []).map((line) => {
    requireText(line, "name", "New field");
    const { field, parse } = readPart(line, environment);
    const index = place(field);
    const keepsType = inputFields[index]?.type === field.type;
    return { index, parse, keepsType, write: textFormatter(fields[index], environment) };
  });

  const source = requireField(inputFields, textOr(settings, "matcher", ""));
  const isNull = nullTest(inputFields[source], environment);
  const read = textFormatter(inputFields[source], environment);
  const groups = (new RegExp(`${expression.source}|`, expression.flags).exec("")?.length ?? 1) - 1;

  let text: string | null = null;
  let match: RegExpExecArray | null = null;
  const search = (row: Row): Row => {
    text = isNull(row[source]) ? null : (read(row[source]) ?? "");
    match = text === null ? null : expression.exec(text);
    if (text === null || !capturing || groups === captures.length) return row;
    throw new InspectorError(
      `The expression has ${groups} groups, and ${captures.length} fields are listed.`,
    );
  };
  const fills = captures.map(({ index, parse, keepsType, write }, group) => (row: Row): Row => {
    const captured = match?.[group + 1];
    // Without a capture, a replaced field keeps what it had.
    const kept = captured === undefined ? (row[index] ?? null) : null;
    if (kept !== null && !keepsType)
      throw new InspectorError(
        `Nothing was captured for "${fields[index].name}", whose value has another type.`,
      );
    return withValue(row, index, text === null ? kept : parse(captured ?? write(kept)));
  });
  const report = (row: Row): Row => (resultIndex < 0 ? row : withValue(row, resultIndex, match !== null));
  const edits = [search, ...fills, report];
  // A rejected row has the input's types, so it cannot keep a value of a new one.
  const changesType = inputFields.some(({ type }, index) => fields[index].type !== type);
  const asOne = (row: Row): Row => edits.reduce((result, edit) => edit(result), row);
  return editingStep(fields, changesType ? [asOne] : edits, { handlesErrors, code: "REGEX001" });
}
