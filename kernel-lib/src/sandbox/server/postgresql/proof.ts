import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MOST_CHECKED_BYTES } from "../../server-copy";
import { type Catalog, holdsRows } from "./catalog";
import type { Original } from "./original";

/** Every change leaves a row with another transaction id, or one row fewer. */
const versions = (table: string): string =>
  `(SELECT concat(count(*), ' ', sum(hashtextextended(xmin::text || ctid::text, 0))) FROM ${table})`;
const LASTING = "(SELECT oid FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't')";
const DEFINITIONS = [
  `pg_class WHERE oid IN ${LASTING}`,
  `pg_attribute WHERE attrelid IN ${LASTING}`,
  ...["pg_proc", "pg_constraint", "pg_trigger", "pg_rewrite", "pg_attrdef", "pg_enum", "pg_policy"],
  ...["pg_inherits", "pg_sequence", "pg_cast", "pg_event_trigger"],
];

/** Remembers what a rehearsal has read of the server, to tell later whether that is still the same. */
export class Proof {
  isPossible = true;

  private constructor(
    private readonly file: string,
    /** The keys of tables and sequences. */
    readonly seen: Set<string>,
  ) {}

  static async in(folder: string): Promise<Proof> {
    const file = join(folder, "seen.json");
    return new Proof(file, new Set(JSON.parse(await readFile(file, "utf8").catch(() => "[]")) as string[]));
  }

  async text(original: Original, source: Catalog): Promise<string | undefined> {
    if (!this.isPossible) return undefined;
    const keys = [...this.seen].sort();
    await writeFile(this.file, JSON.stringify(keys));
    const things = keys.flatMap((key) => source.get(key) ?? []);
    const tables = things.filter((thing) => holdsRows(thing) && !thing.isPartitioned && !thing.isUnpopulated);
    const [[bytes]] = await original.rows("SELECT sum(pg_relation_size(t)) FROM unnest($1::oid[]) t", [
      tables.map(({ oid }) => oid),
    ]);
    const sequences = things.flatMap(({ kind, oid }) =>
      kind === "sequence"
        ? `CASE WHEN has_sequence_privilege(${oid}, 'SELECT, USAGE') THEN pg_sequence_last_value(${oid})::text END`
        : [],
    );
    // Of larger tables it is known only while nothing at all is committed on the server.
    const rows =
      Number(bytes) > MOST_CHECKED_BYTES
        ? ["txid_current_snapshot()::text"]
        : tables.map(({ identity }) => versions(`ONLY ${identity}`));
    const sql = `SELECT ARRAY[${[...DEFINITIONS.map(versions), ...rows, ...sequences].join()}]`;
    return original.rows(sql).then(
      ([[state]]) => createHash("sha256").update(state).digest("hex"),
      // The user may read only some of a table's columns, or only a view of it.
      () => undefined,
    );
  }
}
