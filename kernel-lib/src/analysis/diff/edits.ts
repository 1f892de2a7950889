import { groupBy } from "../../collections";
import type { Edits } from "../../protocol/result";
import type { RowStore } from "../../store/parts";
import { StoreReader } from "../../store/store-reader";
import { Database } from "../../system/duckdb";
import { encodeValue } from "../../values/wire";

/** Both samples are held in memory for this. */
const MAX_CELLS = 1_000_000;
const TRIED_KEYS = 8;

/** A row's values in the fields that both samples have. */
type Cells = readonly string[];
/** For each later row, its earlier self. */
type Pairing = (Cells | undefined)[];

/** How a sample differs from the one that it follows. Undefined if they are too large to say so at once. */
export async function editsBetween(
  before: RowStore,
  after: RowStore,
  workFolder: string,
): Promise<Edits | undefined> {
  using database = await Database.open({ workFolder, memoryMiB: 256, threads: 1 });
  const readers = [before, after].map((store) => new StoreReader(database, store));
  if (readers.some(({ rowCount, store }) => rowCount * store.fields.length > MAX_CELLS)) return undefined;
  const earlier = after.fields.map(({ name }) => before.fields.findIndex((field) => field.name === name));
  const common = [...earlier.keys()].filter((field) => earlier[field] >= 0);
  const oldRows = await cellsOf(
    readers[0],
    common.map((field) => earlier[field]),
  );
  const newRows = await cellsOf(readers[1], common);

  const pairing = bestPairing(oldRows, newRows);
  const edits: Edits = {
    newFields: [...earlier.keys()].filter((field) => earlier[field] < 0),
    newRows: [],
    cells: {},
    goneRowCount: oldRows.length - pairing.filter(Boolean).length,
  };
  for (const [row, partner] of pairing.entries()) {
    const changed = common.filter((_, column) => partner?.[column] !== newRows[row][column]);
    if (!partner) edits.newRows.push(row);
    else if (changed.length > 0) edits.cells[row] = changed;
  }
  return edits;
}

async function cellsOf(reader: StoreReader, fields: readonly number[]): Promise<Cells[]> {
  const cells: Cells[] = [];
  for await (const rows of reader.scan())
    for (const row of rows) cells.push(fields.map((field) => JSON.stringify(encodeValue(row[field]))));
  return cells;
}

/** Nobody names a key here. Rows pair by position, by all values, or by a unique field: whichever leaves most cells equal. */
function bestPairing(before: readonly Cells[], after: readonly Cells[]): Pairing {
  const isUnique = (rows: readonly Cells[], column: number): boolean =>
    new Set(rows.map((row) => row[column])).size === rows.length;
  const keys = [...(after[0] ?? []).keys()].filter(
    (column) => isUnique(before, column) && isUnique(after, column),
  );
  const pairedBy = (keyOf: (row: Cells, position: number) => unknown): Pairing => {
    const waiting = groupBy(before, keyOf);
    return after.map((row, position) => waiting.get(keyOf(row, position))?.shift());
  };
  const pairings = [
    ...keys.slice(0, TRIED_KEYS).map((column) => pairedBy((row) => row[column])),
    pairedBy((row) => row.join()),
    pairedBy((_, position) => position),
  ];
  // A field that is the same in all rows would favour any pairing that pairs many.
  const varying = [...(after[0] ?? []).keys()].filter((column) =>
    after.some((row) => row[column] !== after[0][column]),
  );
  const scoreOf = (pairing: Pairing): number =>
    pairing.reduce((sum, partner, row) => {
      const equal = partner ? varying.filter((column) => partner[column] === after[row][column]).length : 0;
      return sum + equal ** 2 + (partner ? 1 / (after.length + 1) : 0);
    }, 0);
  const scores = pairings.map(scoreOf);
  return pairings[scores.indexOf(Math.max(...scores))];
}
