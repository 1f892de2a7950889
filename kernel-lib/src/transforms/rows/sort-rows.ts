import { withoutBytes } from "../../columns/storage";
import { unchanged } from "../../engine/passage";
import type { ConfigureContext, OpenContext, Step, Transform } from "../../engine/transform";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, requireField, type ValueEnvironment } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import { usable } from "../../values/value";
import { SPILLS_TO_DIRECTORY } from "../hop-only/stand-ins";
import { withoutBlanks } from "../options/field-definition";
import { parseCount, textOr } from "../options/settings";
import { comparedKey, duplicateKeys, withoutDuplicates } from "./duplicates";
import { ExternalSort, MOST_CHUNKS } from "./external-sort";
import { sortKeysText } from "./row-order";
import { KeyColumns, sortKey } from "./sort-keys";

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
  const sortKeys = indexes.map((index) => sortKey(fields[index], index, environment));

  return {
    fields,
    async run({ input, output, scratchFolder, note }) {
      await using sort = new ExternalSort(fields, sortKeys, scratchFolder);
      let count = 0;
      await input.walk((given) => {
        const batch = withoutBytes(given, lazyKeys);
        sort.enter(batch);
        const lazyValues = lazyKeys.map((index) => batch.column(index).values);
        const visit = (place: number): Promise<void> | undefined => {
          count++;
          for (let at = 0; at < lazyKeys.length; at++) {
            const index = lazyKeys[at];
            if (usable(lazyValues[at][place], inputFields[index]) !== null && lazyKeys.indexOf(index) < at)
              throw lazyFailure(fields[index], "sort by it twice");
          }
          const endsChunk = count > 1 && count <= sortSize * MOST_CHUNKS && (count - 1) % sortSize === 0;
          return endsChunk ? sort.endChunk().then(() => sort.add(place)) : sort.add(place);
        };
        return { visit };
      });
      let previous: KeyColumns | undefined;
      let isInDoubt =
        (sortSize > 0 && count > sortSize * MOST_CHUNKS) ||
        ((watchesMemory || sortSize <= 0) && count > LEAST_SPILL);
      for await (const batch of sort.sorted(unique)) {
        const firsts: number[] = [];
        if (unique || isInDoubt) {
          const keys = new KeyColumns(sortKeys, batch);
          for (let place = 0; place < batch.length; place++) {
            const before = place > 0 ? keys : previous;
            if (!before || keys.compare(place, before, (place || before.length) - 1) !== 0)
              firsts.push(place);
          }
          previous = keys;
          if (isInDoubt && firsts.length < batch.length) {
            note(TIES_NOTE);
            isInDoubt = false;
          }
        }
        output.putBatch(unique ? batch.take(firsts) : batch);
        await output.flush();
      }
    },
  };
}
