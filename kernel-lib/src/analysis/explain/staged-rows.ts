import { comparableSql } from "../../store/column-sql";
import { type Field, isTemporal } from "../../values/field";
import type { InputRows } from "../lineage/input-rows";
import { type Scratch, union } from "../lineage/scratch";

export interface Matching {
  /** For each field that was read, the one that was written. */
  readonly columns: readonly (number | undefined)[];
  /** Earlier answers, whose rows are not matched again. */
  readonly taken: readonly string[];
  readonly isJoined: boolean;
  /** The rows are read in the order in which they were written. */
  readonly isInOrder: boolean;
  /** Nothing wrote there afterwards, so a value that differs was changed by its column alone. */
  readonly isLast: boolean;
}

type Column = readonly [read: number, written: number];

/** A table or a file rounds numbers and cuts times, and keeps these. */
const keepsExactly = ({ type }: Field): boolean => ["String", "Integer", "UUID"].includes(type);

/** A table of each row that was read (`child`), with the written one (`parent`). Undefined if no column can tell. */
export async function matchStaged(
  scratch: Scratch,
  read: InputRows,
  written: InputRows,
  matching: Matching,
): Promise<string | undefined> {
  const { taken, isJoined, isInOrder, isLast } = matching;
  const columns = matching.columns.flatMap((to, from): Column[] => {
    const fields = [read.fields[from], written.fields[to ?? -1]];
    const agree = (test: (field: Field) => boolean): boolean => test(fields[0]) === test(fields[1]);
    return fields[1] && agree(({ type }) => isTemporal(type)) && agree(({ type }) => type === "Boolean")
      ? [[from, to as number]]
      : [];
  });
  const exact = columns.filter(([, to]) => keepsExactly(written.fields[to]));
  const digests = (side: 0 | 1, among: readonly Column[]): string => {
    const [own, other] = side === 0 ? [read, written] : [written, read];
    const texts = among.map((column) => {
      const text = comparableSql(own.fields[column[side]], column[side], other.fields[column[1 - side]], "r");
      return `coalesce(trim(${text}), ''), chr(0)`;
    });
    return `(SELECT id, position, md5_number(concat(${["''", ...texts].join(", ")})) AS digest FROM ${own.rows} r)`;
  };

  if (isInOrder && isLast && taken.length === 0 && read.count === written.count && written.isOrdered) {
    const pairs = await scratch.table(
      `SELECT r.id AS child, w.id AS parent FROM ${digests(0, exact)} r JOIN ${digests(1, exact)} w USING (position, digest)`,
    );
    if ((await scratch.count(pairs)) === read.count) return pairs;
  }
  if (columns.length === 0) return undefined;

  const without = (rows: string, side: string, known: readonly string[]): string =>
    `(FROM ${rows} ANTI JOIN ${union(
      known.map((pairs) => `SELECT ${side} AS id FROM ${pairs}`),
      "0 AS id",
    )} USING (id))`;
  const numbered = (rows: string): string =>
    `(SELECT id, digest, row_number() OVER (PARTITION BY digest ORDER BY position) - 1 AS turn, count(*) OVER (PARTITION BY digest) AS twins FROM ${rows})`;
  const reads = await scratch.table(`FROM ${numbered(without(digests(0, columns), "child", taken))}`);
  const writes = await scratch.table(`FROM ${numbered(digests(1, columns))}`);
  const counted = `(SELECT r.*, w.twins AS written FROM ${reads} r JOIN ${writes} w ON r.digest = w.digest AND w.turn = 0)`;
  // Rows that are alike go together in turn. If fewer were read than written, any of them may be the one.
  const pairs = await scratch.table(
    `SELECT r.id AS child, w.id AS parent FROM ${counted} r JOIN ${writes} w
      ON r.digest = w.digest AND w.turn = ${isJoined ? "r.turn % r.written" : "r.turn"}
    UNION ALL SELECT r.id, w.id FROM ${counted} r JOIN ${writes} w ON r.digest = w.digest WHERE r.turn = 0 AND w.turn >= r.twins`,
  );
  const keys = digests(1, exact);
  const isDone = !(await scratch.has(without(reads, "child", [pairs])));
  if (
    isDone ||
    !isLast ||
    exact.length === 0 ||
    (await scratch.has(`(SELECT 1 FROM ${keys} GROUP BY digest HAVING count(*) > 1)`))
  )
    return pairs;
  return scratch.table(
    `FROM ${pairs} UNION ALL SELECT r.id, w.id
    FROM ${without(digests(0, exact), "child", [...taken, pairs])} r JOIN ${without(keys, "parent", [pairs])} w USING (digest)`,
  );
}
