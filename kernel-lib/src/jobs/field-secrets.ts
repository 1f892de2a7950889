import { positionsWhere } from "../collections";
import { isTelling } from "../pipeline/secret-names";
import type { SecretPlaces } from "../pipeline/secret-places";
import { secretMask } from "../pipeline/secret-text";
import type { StoredLayer } from "../query/query-service";
import { StoreReader } from "../store/store-reader";
import { Database } from "../system/duckdb";

const SCAN_MIB = 64;
/** Only the first rows are searched: as many as a saved output can hold. */
const MOST_VALUES = 1000;

/** The secrets that only the rows show, such as a token that a file feeds into a header. */
export async function secretsInFields(
  layers: readonly StoredLayer[],
  { secretFields, values }: SecretPlaces,
  workFolder: string,
): Promise<string[]> {
  const mask = secretMask(values);
  const found = new Set<string>();
  for (const { store, info } of layers) {
    const positions = positionsWhere(
      store.fields,
      ({ name, type }) => type === "String" && secretFields.has(name),
    );
    if (positions.length === 0) continue;
    using database = await Database.open({ workFolder, memoryMiB: SCAN_MIB });
    const numbers = Array.from({ length: Math.min(MOST_VALUES, info.rowCount) }, (_, row) => row);
    for (const value of (await new StoreReader(database, store).fetch(numbers, positions)).flat())
      if (typeof value === "string" && isTelling(value) && mask(value) === value) found.add(value);
  }
  return [...found];
}
