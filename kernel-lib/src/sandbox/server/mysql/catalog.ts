import type { Session } from "../../../formats/database/dialect";
import { rowsOf, SYSTEM_SCHEMAS } from "./sql";

export interface Thing {
  /** Unique, also among those that differ only in case. */
  readonly key: string;
  readonly kind: "table" | "sequence" | "view" | "function" | "procedure" | "trigger";
  /** By its name on the real server. */
  readonly schema: string;
  readonly name: string;
  /** The code of a view, routine or trigger. It is empty if the user may not see it. */
  readonly text: string;
  readonly engine: string;
  readonly estimate: number;
  readonly bytes: number;
  /** The key of a trigger's table. */
  readonly table?: string;
}

const OWN = `NOT IN (${SYSTEM_SCHEMAS.map((name) => `'${name}'`).join()})`;
/** Each gives a schema, a name, a kind, code, an engine or a trigger's table, and sizes. */
const QUERIES = [
  `SELECT table_schema, table_name, IF(table_type = 'SEQUENCE', 'sequence', 'table'), '', engine, table_rows, data_length
   FROM information_schema.tables WHERE table_schema ${OWN} AND table_type NOT IN ('VIEW', 'TEMPORARY')`,
  `SELECT table_schema, table_name, 'view', view_definition FROM information_schema.views WHERE table_schema ${OWN}`,
  `SELECT routine_schema, routine_name, lower(routine_type), routine_definition FROM information_schema.routines WHERE routine_schema ${OWN}`,
  `SELECT trigger_schema, trigger_name, 'trigger', action_statement, event_object_table FROM information_schema.triggers
   WHERE trigger_schema ${OWN} ORDER BY action_order`,
];
const FOREIGN_KEYS = `SELECT DISTINCT table_schema, table_name, referenced_table_schema, referenced_table_name
  FROM information_schema.key_column_usage WHERE table_schema ${OWN} AND referenced_table_name IS NOT NULL`;

export function keyOf(schema: string, name: string, kind: Thing["kind"] = "table"): string {
  return JSON.stringify([schema, name, /^(view|sequence)$/.test(kind) ? "table" : kind]);
}

/** All that one user sees of a server. */
export class Catalog {
  readonly things = new Map<string, Thing>();
  readonly foreignKeys: { child: string; parent: string }[] = [];
  private readonly byName = new Map<string, Thing[]>();

  /** `schemaOf` gives a database's name on the real server, or nothing for one that does not count. */
  static async read(
    session: Session,
    schemaOf = (name: string): string | undefined => name,
  ): Promise<Catalog> {
    const catalog = new Catalog();
    for (const query of QUERIES) {
      for (const [place, name, word, text, engine = "", rows, bytes] of await rowsOf(session, query)) {
        const [schema, kind] = [schemaOf(place), word as Thing["kind"]];
        if (schema === undefined) continue;
        const table = kind === "trigger" ? keyOf(schema, engine) : undefined;
        const sizes = { estimate: Number(rows ?? 0), bytes: Number(bytes ?? 0) };
        const thing = { key: keyOf(schema, name, kind), kind, schema, name, text, engine, table, ...sizes };
        catalog.things.set(thing.key, thing);
        catalog.byName.set(name.toLowerCase(), [...(catalog.byName.get(name.toLowerCase()) ?? []), thing]);
      }
    }
    for (const [schema, child, parentSchema, parent] of await rowsOf(session, FOREIGN_KEYS))
      catalog.foreignKeys.push({
        child: keyOf(schemaOf(schema) ?? "", child),
        parent: keyOf(schemaOf(parentSchema) ?? "", parent),
      });
    return catalog;
  }

  /** Whatever the case, which matters on some servers only. */
  find(schema: string, name: string): Thing[] {
    return (this.byName.get(name.toLowerCase()) ?? []).filter(
      (thing) => thing.schema.toLowerCase() === schema.toLowerCase(),
    );
  }
}

export function holdsRows({ kind }: Thing): boolean {
  return kind === "table" || kind === "sequence";
}

export function described({ kind, schema, name }: Thing): string {
  return `the ${kind} ${schema}.${name}`;
}
