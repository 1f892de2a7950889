// The tables of SQL that is put together while it runs are found by watching it run.
import type { Client } from "pg";
import { holdsRows, type Thing } from "./catalog";
import { literal, rowsOf } from "./sql";

const CHANGES = (oid: string): string =>
  `pg_stat_get_xact_tuples_inserted(${oid}) + pg_stat_get_xact_tuples_updated(${oid}) + pg_stat_get_xact_tuples_deleted(${oid})`;

/** The counters also rise for work that is rolled back, such as in a block that catches its errors. */
const TABLES = `
  SELECT t, pg_stat_get_xact_numscans(t) + (SELECT coalesce(sum(pg_stat_get_xact_numscans(indexrelid)), 0) FROM pg_index WHERE indrelid = t),
    ${CHANGES("t")}, (SELECT concat(relfilenode, relname, relnamespace, ' ', relnatts) FROM pg_class WHERE oid = t)
  FROM unnest($1::oid[]) t`;
const DEFINITIONS = `SELECT sum(${CHANGES("t")})
  FROM unnest('{pg_depend,pg_class,pg_attribute,pg_proc,pg_type,pg_enum,pg_namespace}'::regclass[]) t`;

export interface Effects {
  readonly read: Set<Thing>;
  readonly written: Set<Thing>;
  readonly emptied: Set<Thing>;
  readonly defines: boolean;
}

/** The state of the copy, within a transaction. */
export class Observation {
  private constructor(
    private readonly states: Map<string, string[]>,
    private readonly definitions: string,
    private readonly sequences: readonly Thing[],
  ) {}

  static async of(client: Client, things: readonly Thing[]): Promise<Observation> {
    const tables = await rowsOf(client, TABLES, [things.filter(holdsRows).map(({ oid }) => oid)]);
    const [[definitions]] = await rowsOf(client, DEFINITIONS);
    const sequences = things.filter(({ kind }) => kind === "sequence");
    const sql = "SELECT oid, oid::regclass FROM pg_class WHERE oid = ANY ($1)";
    const names = await rowsOf(client, sql, [sequences.map(({ oid }) => oid)]);
    const positions = await rowsOf(
      client,
      names.map(([oid, name]) => `SELECT ${oid}, '', last_value, is_called FROM ${name}`).join(" UNION ALL "),
    );
    return new Observation(
      new Map([...tables, ...positions].map(([oid, ...state]) => [oid, state])),
      definitions,
      sequences,
    );
  }

  since(before: Observation, things: readonly Thing[]): Effects {
    const differs = (thing: Thing, from: number, to?: number): boolean => {
      const [old, now] = [before, this].map(({ states }) => states.get(thing.oid)?.slice(from, to).join());
      return thing.key.startsWith("pg_class") && old !== now;
    };
    return {
      read: new Set(things.filter((thing) => differs(thing, 0, 1))),
      written: new Set(things.filter((thing) => differs(thing, 1))),
      emptied: new Set(),
      defines: this.definitions !== before.definitions,
    };
  }

  /** No rollback does that. */
  async restoreSequences(client: Client): Promise<void> {
    const calls = this.sequences.flatMap(({ oid }) => {
      const [, value, isCalled] = this.states.get(oid) ?? [];
      return value ? `SELECT setval(${oid}, ${value}, ${literal(isCalled)})` : [];
    });
    await client.query(calls.join(";"));
  }
}
