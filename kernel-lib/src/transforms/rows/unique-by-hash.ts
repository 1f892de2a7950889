import { each } from "../../engine/presentation";
import type { OpenContext, Step, Transform } from "../../engine/transform";
import { Refusal, unlessFaulty } from "../../errors";
import { LargeMap } from "../../system/large-map";
import { MemoryGuard } from "../../system/memory-guard";
import { type Field, positionsOf, type ValueEnvironment } from "../../values/field";
import { hasJavaHash } from "../../values/java-hash";
import { LazyValue, type Row, type Value } from "../../values/value";
import {
  duplicateKeys,
  type DuplicateOptions,
  duplicateRejection,
  readDuplicateOptions,
  withoutDuplicates,
} from "./duplicates";
import { exactKey, rowHash } from "./row-keys";
import type { Keys } from "./row-order";

export const uniqueByHash: Transform = {
  ids: ["UniqueRowsByHashSet"],
  label: "Unique rows (HashSet)",
  family: "rows",
  shows: { Keys: each("fields/field") },
  nature: "pure",
  passes(step) {
    const indexes = duplicateKeys(step);
    const storesValues = step.settings.flag("store_values");
    const { valuesOf, exactOf, hashOf } = hashSetKeys(
      { fields: step.inputFields, indexes },
      storesValues,
      step.context.environment,
    );
    return [
      withoutDuplicates(step, indexes, {
        keyOf: (row) => exactOf(valuesOf(row)),
        hashOf: storesValues ? undefined : (row) => hashOf(valuesOf(row)),
      }),
    ];
  },
  configure(settings, { variables, environment }) {
    const options = {
      ...readDuplicateOptions(settings, variables, "UNRH001"),
      storesValues: settings.flag("store_values"),
    };
    return { open: (context) => open(options, context, environment) };
  },
};

function open(
  options: DuplicateOptions & { storesValues: boolean },
  context: OpenContext,
  environment: ValueEnvironment,
): Step {
  const { inputFields: fields } = context;
  const { keyNames, storesValues } = options;
  const rejection = duplicateRejection(options, context);
  const indexes = keyNames.length > 0 ? positionsOf(fields, keyNames) : [...fields.keys()];
  const { valuesOf, hashOf, exactOf } = hashSetKeys({ fields, indexes }, storesValues, environment);

  return {
    fields,
    run({ input, output, note }) {
      const seen = new LargeMap<string | true>();
      const lazyKey = indexes.map((index) => fields[index]).find(({ lazy }) => lazy);
      const [valueKeyOf, seenValues] = [exactKey({ fields, indexes }, environment), new LargeMap<true>()];
      const guard = new MemoryGuard("the keys of its rows");
      const isNew = (row: Row): boolean => {
        const values = valuesOf(row);
        const exact = exactOf(values);
        const key = storesValues ? exact : hashOf(values);
        const earlier = seen.get(key);
        if (earlier === undefined) {
          guard.hold(values);
          seen.set(key, storesValues || exact);
          const valueKey = lazyKey && unlessFaulty(() => valueKeyOf(row));
          if (valueKey && seenValues.get(valueKey))
            environment.onLazyEffect?.(
              lazyKey,
              "compares keys as they stand in the file, where 007 is not 7",
            );
          if (valueKey) seenValues.set(valueKey, true);
          return true;
        }
        if (earlier !== true && earlier !== exact) {
          note(
            'Rows that differ count as duplicates, as in Hop, since their hash codes are equal. "Compare using stored row values" keeps them.',
          );
        }
        if (rejection && keyNames.length > 1)
          note("The error field lists its keys. After the first, Hop lists memory addresses.");
        return false;
      };
      return input.walk((batch) => {
        const [rows, kept] = [batch.rowsWith(indexes), [] as number[]];
        return {
          visit(place) {
            if (isNew(rows[place])) kept.push(place);
            else if (rejection) output.reject(batch.row(place), rejection);
          },
          leave: () => output.putBatch(batch.take(kept)),
        };
      });
    },
  };
}

/** `valuesOf` picks a row's key, and the others take what it gives. */
function hashSetKeys(
  { fields, indexes }: Keys,
  storesValues: boolean,
  environment: ValueEnvironment,
): { valuesOf: (row: Row) => Row; hashOf: (key: Row) => number; exactOf: (key: Row) => string } {
  const keyFields = indexes.map((index): Field =>
    fields[index].lazy ? { name: "", type: "Binary" } : fields[index],
  );
  const unhashable = !storesValues && keyFields.find(({ type }) => !hasJavaHash(type));
  if (unhashable) {
    throw new Refusal(
      `The ${unhashable.type} field "${unhashable.name}" is supported only with "Compare using stored row values".`,
    );
  }
  const keys = { fields: keyFields, indexes: [...keyFields.keys()] };
  return {
    valuesOf: (row) => indexes.map((index) => bytesInFile(row[index])),
    hashOf: rowHash(keys),
    exactOf: exactKey(keys, environment),
  };
}

/** Hop compares a lazily read value as it stood in the file, so that 1.50 is not 1.5. */
function bytesInFile(cell: Value): Value {
  return cell instanceof LazyValue ? Buffer.from(cell.bytes, "latin1") : cell;
}
