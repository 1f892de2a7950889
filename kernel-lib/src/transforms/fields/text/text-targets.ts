import { InspectorError } from "../../../errors";
import type { Variables } from "../../../pipeline/variables";
import type { XmlElement } from "../../../pipeline/xml";
import type { Field } from "../../../values/field";
import { requireField } from "../../../values/fields";
import { uniquelyNamed } from "../../options/added-fields";
import { withoutBlanks } from "../../options/field-definition";
import { textOr } from "../../options/settings";

export function requireStringField(fields: readonly Field[], name: string): number {
  const index = requireField(fields, name);
  if (fields[index].type === "String") return index;
  throw new InspectorError(`The field "${name}" has the type ${fields[index].type}, and must be a String.`);
}

/** The layout of a transform whose lines each change a String field in place, or into a new field. */
export class TextTargets {
  readonly fields: Field[];

  constructor(
    private readonly inputFields: readonly Field[],
    private readonly variables: Variables,
  ) {
    this.fields = [...inputFields];
  }

  /** The positions that a line reads and writes. `describeNew` gives the settings of a new field. */
  add(line: XmlElement, describeNew: (source: Field) => Partial<Field>): { from: number; to: number } {
    const from = requireStringField(this.inputFields, textOr(line, "in_stream_name", ""));
    const name = this.variables.resolve(line.text("out_stream_name"));
    if (!name) {
      this.fields[from] = withoutBlanks({ ...this.fields[from], lazy: undefined });
      return { from, to: from };
    }
    const field = withoutBlanks({ ...describeNew(this.inputFields[from]), name, type: "String" as const });
    return { from, to: this.fields.push(uniquelyNamed(field, this.fields)) - 1 };
  }
}
