import type { Transform } from "../../engine/transform";
import { Refusal } from "../../errors";
import { type Field, newField, withUniqueNames } from "../../values/field";
import type { Value } from "../../values/value";
import { precisionOf } from "../options/added-fields";
import { textOr } from "../options/settings";

interface Subject {
  readonly field: Field;
  readonly position: number;
}

interface Column {
  /** Its tags are include<Option>Field and <tag>Fieldname. */
  readonly option: string;
  readonly tag: string;
  readonly name: string;
  readonly type: "Integer" | "String";
  valueOf(subject: Subject): Value;
}

// prettier-ignore
const COLUMNS: readonly Column[] = [
  { option: "Position", tag: "position", name: "Position", type: "Integer", valueOf: ({ position }) => BigInt(position) },
  { option: "Fieldname", tag: "field", name: "Fieldname", type: "String", valueOf: ({ field }) => field.name },
  { option: "Comments", tag: "comments", name: "Comments", type: "String", valueOf: commentsOf },
  { option: "Type", tag: "type", name: "Type", type: "String", valueOf: ({ field }) => field.type },
  { option: "Length", tag: "length", name: "Length", type: "Integer", valueOf: ({ field }) => BigInt(field.length ?? -1) },
  { option: "Precision", tag: "precision", name: "Precision", type: "Integer", valueOf: ({ field }) => BigInt(precisionOf(field) ?? -1) },
  { option: "Mask", tag: "mask", name: "FormatMask", type: "String", valueOf: ({ field }) => field.mask ?? null },
  { option: "Origin", tag: "origin", name: "Origin", type: "String", valueOf: originOf },
];

export const metaStructure: Transform = {
  ids: ["TransformMetaStructure"],
  label: "Metadata structure of stream",
  family: "fields",
  nature: "pure",
  passes: ({ mainSources }) => [{ sources: mainSources, match: "group", columns: [] }],
  configure(settings, { environment }) {
    const isOn = (tag: string): boolean => !settings.child(tag) || settings.flag(tag);
    const columns = COLUMNS.filter(({ option }) => isOn(`include${option}Field`));
    const countsRows = isOn("outputRowcount");
    const fields = withUniqueNames([
      ...columns.map(({ tag, name, type }) =>
        newField(textOr(settings, `${tag}Fieldname`, name), type, environment),
      ),
      ...(countsRows ? [newField(textOr(settings, "rowcountField", ""), "Integer", environment)] : []),
    ]);
    return {
      open({ inputFields }) {
        const rows = inputFields.map((field, index) =>
          columns.map((column) => column.valueOf({ field, position: index + 1 })),
        );
        return {
          fields,
          async run({ input, output }) {
            let count = 0;
            for await (const batch of input) count += batch.length;
            if (count > 0) for (const row of rows) output.put(countsRows ? [...row, BigInt(count)] : row);
          },
        };
      },
    };
  },
};

function commentsOf(subject: Subject): null {
  const { name, commented } = subject.field;
  if (!commented) return null;
  throw new Refusal(
    `The comments of "${name}", a field from "${originOf(subject) ?? "a data set"}", are not supported.`,
  );
}

function originOf({ field: { name, origin } }: Subject): string | null {
  if (origin?.transform !== undefined) return origin.transform;
  throw new Refusal(
    `The origin and comments of "${name}" are not kept in a cache. Run the transforms before this one too.`,
  );
}
