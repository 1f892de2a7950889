import { Refusal, unlessFaulty } from "../errors";
import { dataSetReader, storedField } from "../transforms/input/data-set";
import { withoutBlanks } from "../transforms/options/field-definition";
import { valueComparator } from "../values/compare";
import { textFormatter } from "../values/convert";
import {
  type Field,
  isNumericType,
  VALUE_TYPE_IDS,
  type ValueEnvironment,
  type ValueType,
} from "../values/field";
import type { Table, Value } from "../values/value";

/** Masks that lose nothing, for a field whose own would. */
const EXACT_MASKS: Partial<Record<ValueType, string>> = {
  Integer: "0",
  Number: "0.#",
  BigNumber: "0.#",
  Date: "yyyy-MM-dd HH:mm:ss.SSSXXX",
  Timestamp: "yyyy-MM-dd HH:mm:ss.SSSSSSSSS",
};

/** Rows as one of Hop's data sets has them. */
export interface FrozenRows extends Table {
  readonly csv: string;
  /** The "dataset_fields" of its metadata object. */
  readonly description: object[];
}

/** Refuses a value that Hop would read back as another. */
export function freeze({ fields: given, rows }: Table, environment: ValueEnvironment): FrozenRows {
  const columns = given.map(({ name, type, length, precision, mask }, position) => {
    if (type === "Geometry" || type === "Binary")
      throw new Refusal(
        `The ${type} field "${name}" cannot be kept in one of Hop's data sets, which are text.`,
      );
    // Its own mask comes first, since later transforms may convert by it.
    for (const format of [mask || undefined, EXACT_MASKS[type]]) {
      const field = withoutBlanks({ name, type, length, precision, mask: format });
      const spell = speller(field, environment);
      const texts = rows.map((row) => spell(row[position]));
      if (!texts.includes(undefined)) return { field, texts: texts as string[] };
    }
    throw new Refusal(`"${name}" has a value that Hop would read back from a data set as another.`);
  });
  const fields = columns.map(({ field }) => field);
  const lines = [
    fields.map(({ name }) => name),
    ...rows.map((_, line) => columns.map(({ texts }) => texts[line])),
  ];
  const readers = fields.map((field) => dataSetReader(field, environment));
  return {
    fields,
    rows: lines.slice(1).map((texts) => texts.map((text, position) => readers[position](text))),
    csv: lines
      .map((texts) => `${texts.map((text) => `"${text.replaceAll('"', '""')}"`).join(",")}\n`)
      .join(""),
    description: fields.map(({ name, type, length = -1, precision = -1, mask = "" }) => ({
      field_name: name,
      field_type: VALUE_TYPE_IDS[type],
      field_length: length,
      field_precision: precision,
      field_format: mask,
      field_comment: "",
    })),
  };
}

/** Gives a text that reads as the value, if there is one. A mask rounds only in writing, so all digits may stand. */
function speller(field: Field, environment: ValueEnvironment): (value: Value) => string | undefined {
  const [read, compare] = [dataSetReader(field, environment), valueComparator(field, environment)];
  const write = textFormatter(storedField(field), environment);
  return (value) => {
    if (value === null) return "";
    const isNumber = isNumericType(field.type) && typeof value !== "string";
    const spellings = [
      () => write(value),
      () => (isNumber ? String(value).replace("e+", "E").replace("e", "E") : null),
    ];
    return spellings
      .map((spell) => unlessFaulty(spell))
      .find(
        (text): text is string =>
          typeof text === "string" && unlessFaulty(() => compare(read(text), value)) === 0,
      );
  };
}
