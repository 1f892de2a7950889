import type { Field, ValueEnvironment } from "../../values/field";
import { rowGroupingKey } from "../../values/grouping-key";
import { extendHash, javaHash } from "../../values/java-hash";
import type { Row } from "../../values/value";
import type { Keys } from "./row-order";

export function rowHash({ fields, indexes }: Keys): (row: Row) => number {
  return (row) => {
    let hash = 1;
    for (const index of indexes) hash = extendHash(hash, javaHash(row[index], fields[index].type));
    return hash;
  };
}

/** In Hop's hash tables two rows are one key if they compare as equal and also hash alike. */
export function hashTableKey(keys: Keys, environment: ValueEnvironment): (row: Row) => string {
  const [keyOf, hashOf] = [rowGroupingKey(keys.fields, keys.indexes, environment), rowHash(keys)];
  return (row) => `${keyOf(row)} ${hashOf(row)}`;
}

/** The same only for identical values: 1.0 is not 1.00, and the empty string is not null. */
export function exactKey({ fields, indexes }: Keys, environment: ValueEnvironment): (row: Row) => string {
  return rowGroupingKey(
    fields,
    indexes,
    { ...environment, emptyStringDiffersFromNull: true },
    { hashed: true },
  );
}

/** The field without the settings that change how it compares. */
export function bareField({ name, type }: Field): Field {
  return { name, type };
}
