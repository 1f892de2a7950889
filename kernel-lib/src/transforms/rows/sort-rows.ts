import { unchanged } from "../../engine/passage";
import type { ConfigureContext, OpenContext, Step, Transform } from "../../engine/transform";
import type { XmlElement } from "../../pipeline/xml";
import { usable } from "../../values/conversion-error";
import { type Field, requireField, type ValueEnvironment } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import { convertedRow } from "../../values/rows";
import type { Row } from "../../values/value";
import { SPILLS_TO_DIRECTORY } from "../hop-only/stand-ins";
import { withoutBlanks } from "../options/field-definition";
import { parseCount, textOr } from "../options/settings";
import { comparedKey, duplicateKeys, withoutDuplicates } from "./duplicates";
import { ExternalSort, MOST_CHUNKS } from "./external-sort";
import { rowOrder, sortKeysText } from "./row-order";
import { sortKey } from "./sort-keys";

export const sortRows: Transform = {
  ids: ["SortRows"],
  label: "Sort rows",
  family: "rows",
  shows: { Keys: sortKeysText },
  nature: "pure",
  onHop: SPILLS_TO_DIRECTORY,
  passes(step) {
    const keys = duplicateKeys(step);
    return [
      step.settings.flag("unique_rows")
        ? withoutDuplicates(step, keys, comparedKey(step, keys))
        : { ...unchanged(step), decidedBy: keys },
    ];
  },
  configure(settings, context) {
    const { environment } = context;
    const options = readOptions(settings, context);
    return { open: (context) => open(options, context, environment) };
  },
};

const TIES_NOTE = `Hop may give rows with equal keys in another order. Its order is known only with a sort size, no free memory threshold, and at most ${MOST_CHUNKS} temporary files.`;
/** Hop never spills fewer rows for lack of memory. */
const LEAST_SPILL = 5000;

interface Options {
  /** The ordering stays on the field, where later joins and groupings find it. */
  readonly keys: readonly { readonly name: string; readonly ordering: Partial<Field> }[];
  readonly unique: boolean;
  /** The rows that Hop sorts in memory. */
  readonly sortSize?: number;
  readonly watchesMemory: boolean;
}

function readOptions(settings: XmlElement, { variables, environment }: ConfigureContext): Options {
  return {
    keys: settings.children("fields/field").map((element) => ({
      name: textOr(element, "name", ""),
      ordering: {
        descending: !element.flag("ascending") || undefined,
        caseInsensitive: !element.flag("case_sensitive") || undefined,
        collatorStrength: element.flag("collator_enabled")
          ? element.integer("collator_strength", 0)
          : undefined,
      },
    })),
    unique: settings.flag("unique_rows"),
    sortSize: parseCount(variables.resolve(textOr(settings, "sort_size", "")), environment),
    watchesMemory: Number(settings.text("free_memory")) > 0,
  };
}

function open(
  { keys, unique, sortSize = 0, watchesMemory }: Options,
  { inputFields }: OpenContext,
  environment: ValueEnvironment,
): Step {
  const indexes = keys.map(({ name }) => requireField(inputFields, name));
  const lazyKeys = indexes.filter((index) => inputFields[index].lazy);
  const fields = [...inputFields];
  for (const [position, index] of indexes.entries()) {
    const converted = { lazy: undefined, storageMask: undefined };
    fields[index] = withoutBlanks({ ...fields[index], ...keys[position].ordering, ...converted });
  }
  const order = rowOrder({ fields, indexes }, environment);
  const sortKeys = indexes.map((index) => sortKey(fields[index], index, environment));

  return {
    fields,
    async run({ input, output, scratchFolder, note }) {
      await using sort = new ExternalSort(sortKeys, scratchFolder);
      let count = 0;
      await input.forEach((given) => {
        const row = convertedRow(given, lazyKeys);
        count++;
        for (const [at, index] of lazyKeys.entries()) {
          if (usable(row[index], inputFields[index]) !== null && lazyKeys.indexOf(index) < at)
            throw lazyFailure(fields[index], "sort by it twice");
        }
        const endsChunk = count > 1 && count <= sortSize * MOST_CHUNKS && (count - 1) % sortSize === 0;
        return endsChunk ? sort.endChunk().then(() => sort.add(row)) : sort.add(row);
      });
      let previous: Row | undefined;
      let isInDoubt =
        (sortSize > 0 && count > sortSize * MOST_CHUNKS) ||
        ((watchesMemory || sortSize <= 0) && count > LEAST_SPILL);
      for await (const rows of sort.sorted(unique)) {
        for (const row of rows) {
          const isTie = (unique || isInDoubt) && previous && order(row, previous) === 0;
          if (isTie && isInDoubt) {
            note(TIES_NOTE);
            isInDoubt = false;
          }
          if (!(unique && isTie)) output.put(row);
          previous = row;
          if (output.full) await output.flush();
        }
      }
    },
  };
}
