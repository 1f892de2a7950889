import type { ConfigureContext } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { javaRegex } from "../../formats/java-regex";
import type { XmlElement } from "../../pipeline/xml";
import { nullTest } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import { type Field, indexOfField, requireField } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import type { Row, Value } from "../../values/value";
import { retyped } from "../options/added-fields";
import { readPart, withoutBlanks } from "../options/field-definition";
import { requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import type { RowPlan } from "../steps/row-plan";

const FLAGS = { caseinsensitive: "i", comment: "x", dotall: "s", multiline: "m", unicode: "u", unix: "d" };

export const regexEval = rowByRow({
  ids: ["RegexEval"],
  label: "Regex evaluation",
  family: "fields",
  shows: { Field: "matcher", Pattern: "script" },
  nature: "pure",
  configure(settings, context) {
    if (settings.flag("canoneq"))
      throw new Refusal(`"Ignore differences in Unicode encodings" is not supported.`);
    const flags = Object.entries(FLAGS).flatMap(([tag, flag]) => (settings.flag(tag) ? `(?${flag})` : []));
    const script = textOr(settings, "script", "");
    const pattern = flags.join("") + (settings.flag("usevar") ? context.variables.resolve(script) : script);
    const expression = javaRegex(pattern, { whole: true });
    return (row) => plan(row, settings, expression, context);
  },
});

function plan(row: RowPlan, settings: XmlElement, expression: RegExp, context: ConfigureContext): void {
  row.hasIndependentRows = true;
  const { variables, environment } = context;
  const place = (added: Field): number => {
    const { fields } = row;
    const index = settings.flag("replacefields") ? indexOfField(fields, added.name) : -1;
    if (index < 0) {
      row.addAll([withoutBlanks(added)], [], () => [null]);
      return fields.length;
    }
    const field = withoutBlanks({
      ...retyped(fields[index], added.type),
      origin: undefined,
      ...added,
      name: fields[index].name,
    });
    row.set(index, row.slotOf(index), field);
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
    return { index, parse, field: row.fields[index] };
  });

  const source = requireField(row.input, textOr(settings, "matcher", ""));
  const isNull = nullTest(row.input[source], environment);
  const read = textFormatter(row.input[source], environment);
  const groups = (new RegExp(`${expression.source}|`, expression.flags).exec("")?.length ?? 1) - 1;
  // The first result says whether it matches, and is null for a null text.
  const [matches, ...texts] = row.computeAll(1 + captures.length, [source], (values) => {
    const match = isNull(values[0]) ? undefined : expression.exec(read(values[0]) ?? "");
    if (match === undefined || !capturing || groups === captures.length) {
      const results: Value[] = match ?? [];
      results[0] = match === undefined ? null : match !== null;
      return results;
    }
    throw new InspectorError(
      `The expression has ${groups} groups, and ${captures.length} fields are listed.`,
    );
  });
  for (const [group, { index, parse, field }] of captures.entries()) {
    const keepsType = row.input[index]?.type === field.type;
    const write = textFormatter(field, environment);
    const slot = row.compute([matches, texts[group], row.slotOf(index)], (values, cells) => {
      const [matched, captured, before] = [values[0], values[1], cells[2]];
      // Without a capture, a replaced field keeps what it had.
      const kept = captured === null ? before : null;
      if (kept !== null && !keepsType)
        throw new InspectorError(`Nothing was captured for "${field.name}", whose value has another type.`);
      if (matched === null) return kept;
      const text = (captured as string | null) ?? write(kept);
      if (field.lazy && text?.trim()) throw lazyFailure(field, "replace it by a captured text");
      return parse(text);
    });
    row.set(index, slot);
  }
  const isTrue = (values: Row): boolean => values[0] === true;
  if (resultIndex >= 0)
    row.set(resultIndex, row.compute([matches], isTrue), { ...row.fields[resultIndex], origin: undefined });
  // A rejected row has the input's types, so it cannot keep a value of a new one.
  const { fields } = row;
  row.failures = {
    code: "REGEX001",
    keepsEdits: row.input.every(({ type }, index) => fields[index].type === type),
  };
}
