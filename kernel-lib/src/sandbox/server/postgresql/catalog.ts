// What a database holds and what depends on what, read alike from the server and from its copy.
import type { Client } from "pg";
import { reach } from "../../../pipeline/graph";
import { EXTENSIONS } from "./extensions";
import { OWN_SCHEMA, rowsOf } from "./sql";
import { type Name, namesIn } from "./statement";

export interface Thing {
  /** Its catalog and oid. */
  readonly key: string;
  readonly oid: string;
  /** In PostgreSQL's words, such as "materialized view" or "default value". */
  readonly kind: string;
  /** For a table, its name as SQL. */
  readonly identity: string;
  readonly schema: string;
  readonly name: string;
  readonly needs: Set<Thing>;
  readonly neededBy: Set<Thing>;
  /** Its defaults, sequences, constraints, indexes, triggers and rules. */
  readonly parts: Set<Thing>;
  owner?: Thing;
  /** Partitions, and tables that inherit. */
  readonly children: Thing[];
  readonly parents: Thing[];
  foreignKey?: { readonly target: Thing; readonly cascades: boolean };
  isUnique?: boolean;
  isPartitioned?: boolean;
  isUnpopulated?: boolean;
  /** A trigger's `tgtype`. */
  events?: number;
  routine?: { readonly definition: string; readonly searchPath?: string };
}

const SPACES: Record<string, Name["space"]> = {
  pg_class: "relation",
  pg_proc: "function",
  pg_type: "type",
  pg_namespace: "schema",
  pg_collation: "other",
  pg_operator: "other",
};
const CATALOGS = [
  ...Object.keys(SPACES),
  ...[
    "pg_constraint",
    "pg_trigger",
    "pg_rewrite",
    "pg_attrdef",
    "pg_extension",
    "pg_ts_config",
    "pg_opclass",
    "pg_cast",
  ],
];

/** What came with an extension that the copy has is left out, like all that came with PostgreSQL. */
const QUERY = `
  WITH given AS (
    SELECT classid, objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
    WHERE deptype = 'e' AND extname = ANY ('{${EXTENSIONS.join()}}')
    UNION ALL SELECT tableoid, oid FROM pg_extension WHERE extname = ANY ('{${EXTENSIONS.join()}}')
  ), own AS (
    SELECT classid, objid FROM pg_depend WHERE objid >= 16384 AND classid = ANY ('{${CATALOGS.join()}}'::regclass[])
    UNION SELECT tableoid, oid FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)'
    UNION SELECT tableoid, oid FROM pg_collation WHERE collname !~ '^(default|C|POSIX|ucs_basic|unicode|pg_.*)$'
    UNION SELECT tableoid, oid FROM pg_cast WHERE oid >= 16384
    EXCEPT SELECT * FROM given
  )
  SELECT json_build_array(
    (SELECT json_agg(json_build_array(classid::regclass, objid, a.type, i.identity, a.object_names) ORDER BY objid)
     FROM own, pg_identify_object(classid, objid, 0) i, pg_identify_object_as_address(classid, objid, 0) a),
    (SELECT json_agg(json_build_array(classid::regclass || ':' || objid, refclassid::regclass || ':' || refobjid, deptype))
     FROM pg_depend JOIN own USING (classid, objid)),
    (SELECT json_agg(json_build_array(inhrelid, inhparent)) FROM pg_inherits),
    (SELECT json_agg(json_build_array(oid, confrelid, confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd')))
     FROM pg_constraint WHERE contype = 'f' AND conparentid = 0),
    (SELECT json_agg(json_build_array(oid, indisunique AND indisvalid, relkind = 'p', NOT relispopulated))
     FROM pg_class LEFT JOIN pg_index ON indexrelid = oid WHERE oid >= 16384),
    (SELECT json_agg(json_build_array(oid, tgtype)) FROM pg_trigger WHERE NOT tgisinternal),
    (SELECT json_agg(json_build_array(p.oid, pg_get_functiondef(p.oid),
       (SELECT substr(s, 13) FROM unnest(proconfig) s WHERE s LIKE 'search\\_path=%')))
     FROM pg_proc p JOIN own ON (classid, objid) = (p.tableoid, p.oid) WHERE prokind <> 'a'))`;

type Lists = [
  objects: [catalog: string, oid: string, kind: string, identity: string | null, names: string[] | null][],
  dependencies: [from: string, to: string, type: string][],
  inheritance: [child: string, parent: string][],
  foreignKeys: [oid: string, target: string, cascades: boolean][],
  relations: [oid: string, isUnique: boolean, isPartitioned: boolean, isUnpopulated: boolean][],
  triggers: [oid: string, events: number][],
  routines: [oid: string, definition: string, searchPath: string | null][],
];

export class Catalog {
  private readonly byKey = new Map<string, Thing>();
  private readonly byName = new Map<string, { space: string; schema: string; thing: Thing }[]>();
  private knownCasts?: Thing[];

  /** The client's search path must be only pg_catalog. */
  static async read(client: Client, hasOwnTemporaries: boolean): Promise<Catalog> {
    const [[json]] = await rowsOf(client, QUERY);
    const lists = (JSON.parse(json) as unknown[]).map((list) => list ?? []) as Lists;
    return new Catalog(lists, hasOwnTemporaries);
  }

  private constructor(
    [objects, dependencies, inheritance, foreignKeys, relations, triggers, routines]: Lists,
    hasOwnTemporaries: boolean,
  ) {
    const all = new Map<string, Thing>();
    for (const [catalog, oid, kind, identity, words] of objects) {
      if (identity === null || words === null) continue;
      // A type's address is one text, with its schema.
      const [name, schema = ""] = (
        catalog === "pg_type" ? namesIn(identity) : words.slice(0, 2)
      ).toReversed();
      const isHidden = /^pg_(toast|temp_)/.test(schema) || (schema === "pg_temp" && !hasOwnTemporaries);
      if (isHidden || [schema, words.at(-1)].some((word) => word?.startsWith(OWN_SCHEMA))) continue;
      const key = `${catalog}:${oid}`;
      const links = { needs: new Set<Thing>(), neededBy: new Set<Thing>(), parts: new Set<Thing>() };
      all.set(key, { key, oid, kind, identity, schema, name, ...links, children: [], parents: [] });
    }

    // What PostgreSQL makes by itself, such as a table's row type or a key's index, counts as its maker.
    const makers = new Map<string, string>();
    const clones = new Set<string>();
    for (const [from, to, type] of dependencies) {
      if (type === "P") clones.add(from);
      const isMade = type === "P" || type === "e" || (type === "i" && all.get(from)?.kind !== "sequence");
      if (isMade && from !== to && (type !== "e" || !makers.has(from))) makers.set(from, to);
    }
    const makerOf = (key: string): Thing | undefined => {
      const chain = [...reach([key], (item) => [makers.get(item) ?? item])];
      return all.get(chain[chain.length - 1]);
    };
    for (const [key, { schema, name }] of all) {
      const thing = makerOf(key);
      if (!thing) continue;
      this.byKey.set(thing.key, thing);
      const entry = { space: SPACES[key.split(":")[0]], schema, thing };
      if (entry.space && !this.byName.get(name)?.push(entry)) this.byName.set(name, [entry]);
    }
    for (const [from, to, type] of dependencies) {
      const [thing, needed] = [makerOf(from), makerOf(to)];
      if (!thing || !needed || thing === needed || clones.has(from) || thing.kind === "extension") continue;
      thing.needs.add(needed);
      needed.neededBy.add(thing);
      const isPart = /[ai]/.test(type) && thing.key === from && !/table$/.test(thing.kind);
      if (isPart && !thing.owner) (thing.owner = needed).parts.add(thing);
    }
    for (const [child, parent] of inheritance.map((pair) => pair.map((oid) => this.get(`pg_class:${oid}`)))) {
      if (!child || !parent || !/table$/.test(child.kind)) continue;
      parent.children.push(child);
      child.parents.push(parent);
    }
    const amend = (key: string, facts: Partial<Thing>): unknown => Object.assign(this.get(key) ?? {}, facts);
    for (const [oid, targetOid, cascades] of foreignKeys) {
      const target = this.get(`pg_class:${targetOid}`);
      if (target) amend(`pg_constraint:${oid}`, { foreignKey: { target, cascades } });
    }
    for (const [oid, isUnique, isPartitioned, isUnpopulated] of relations)
      amend(`pg_class:${oid}`, { isUnique, isPartitioned, isUnpopulated });
    for (const [oid, events] of triggers) amend(`pg_trigger:${oid}`, { events });
    for (const [oid, definition, searchPath] of routines)
      amend(`pg_proc:${oid}`, { routine: { definition, searchPath: searchPath ?? undefined } });
  }

  get things(): Thing[] {
    return [...this.byKey.values()];
  }

  /** No statement names them, and any may use them. */
  get casts(): Thing[] {
    return (this.knownCasts ??= this.things.filter(({ kind }) => kind === "cast"));
  }

  get schemas(): string[] {
    return this.things.flatMap(({ kind, name }) => (kind === "schema" ? name : []));
  }

  get(key: string | undefined): Thing | undefined {
    return this.byKey.get(key ?? "");
  }

  /** What the name may stand for, in the order of the search path. Of tables and types, the first counts. */
  find({ space, schema, name }: Name, searchPath: readonly string[]): Thing[] {
    const fits = (own: string): boolean =>
      own === space || (space === "any" && own !== "schema") || (space === "type" && own === "relation");
    const entries = (this.byName.get(name) ?? []).filter((entry) => fits(entry.space));
    const schemas = space === "schema" ? [""] : schema ? [schema] : ["pg_temp", "pg_catalog", ...searchPath];
    return [
      ...new Set(
        schemas.flatMap((each) => entries.flatMap((entry) => (entry.schema === each ? entry.thing : []))),
      ),
    ];
  }
}

export function holdsRows({ kind }: Thing): boolean {
  return kind === "table" || kind === "materialized view";
}

/** Such as "the table sales.orders". */
export function described({ kind, identity }: Thing): string {
  return `the ${kind} ${identity}`;
}
