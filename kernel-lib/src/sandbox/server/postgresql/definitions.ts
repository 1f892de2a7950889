// The SQL that makes each kind of thing again, asked of the server. Null means that it cannot be made.
import type { Client } from "pg";
import type { Thing } from "./catalog";
import { rowsOf } from "./sql";

const COLLATE = (own: string, inherited: string): string =>
  `CASE WHEN ${own} <> ${inherited} THEN (SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname)
     FROM pg_collation WHERE oid = ${own}) END`;

const COLUMNS = (relation: string): string => `(
  SELECT string_agg(concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod),
    ${COLLATE("attcollation", "t.typcollation")},
    CASE WHEN attgenerated <> '' THEN format(' GENERATED ALWAYS AS (%s) STORED', pg_get_expr(adbin, adrelid)) END), ', ' ORDER BY attnum)
  FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  WHERE attrelid = ${relation} AND attnum > 0 AND NOT attisdropped AND attislocal)`;

const ENABLING = (state: string, what: string, name: string, table: string): string =>
  `CASE WHEN ${state} <> 'O' THEN format('; ALTER TABLE %s %s ${what} %I', ${table}::regclass,
     CASE ${state} WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, ${name}) END`;

const ROUTINE = `SELECT pg_get_functiondef(p.oid) FROM pg_proc p JOIN pg_language l ON l.oid = prolang
  WHERE p.oid = $1 AND lanname IN ('sql', 'plpgsql')`;

const QUERIES: Record<string, string> = {
  schema: `SELECT format('CREATE SCHEMA IF NOT EXISTS %s', $1::oid::regnamespace)`,
  table: `
    SELECT concat('CREATE TABLE ', c.oid::regclass,
      CASE WHEN relispartition THEN format(' PARTITION OF %s %s', parents, pg_get_expr(relpartbound, c.oid))
        ELSE concat(' (', ${COLUMNS("c.oid")}, ')', ' INHERITS (' || parents || ')') END,
      ' PARTITION BY ' || pg_get_partkeydef(c.oid),
      (SELECT format('; ALTER TABLE %s ', c.oid::regclass) || string_agg(format('ALTER %I SET NOT NULL', attname), ', ')
       FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND attnotnull AND NOT attisdropped))
    FROM pg_class c,
      LATERAL (SELECT string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) AS parents FROM pg_inherits WHERE inhrelid = c.oid) p
    WHERE c.oid = $1`,
  view: `SELECT concat('CREATE VIEW ', oid::regclass, ' WITH (' || array_to_string(reloptions, ', ') || ')', ' AS ', pg_get_viewdef(oid))
    FROM pg_class WHERE oid = $1`,
  "materialized view": `SELECT format('CREATE MATERIALIZED VIEW %s AS %s WITH NO DATA', $1::oid::regclass, rtrim(pg_get_viewdef($1::oid), ';'))`,
  sequence: `
    SELECT CASE WHEN deptype = 'i'
      THEN format('ALTER TABLE %s ALTER %I ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s %s)', attrelid::regclass, attname,
        CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, seqrelid::regclass, options)
      ELSE concat('CREATE SEQUENCE ', seqrelid::regclass, ' AS ', seqtypid::regtype, ' ', options,
        ' OWNED BY ' || attrelid::regclass || '.' || quote_ident(attname)) END
    FROM pg_sequence
      LEFT JOIN pg_depend ON (classid, objid, refclassid) = ('pg_class'::regclass, seqrelid, classid) AND deptype IN ('a', 'i')
      LEFT JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid),
      format('INCREMENT %s MINVALUE %s MAXVALUE %s START %s %s', seqincrement, seqmin, seqmax, seqstart,
        CASE WHEN seqcycle THEN 'CYCLE' END) options
    WHERE seqrelid = $1`,
  "default value": `
    SELECT CASE WHEN attgenerated = ''
      THEN format('ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s', adrelid::regclass, attname, pg_get_expr(adbin, adrelid)) ELSE '' END
    FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE d.oid = $1`,
  "table constraint": `
    SELECT CASE WHEN conislocal AND contype <> 'n'
      THEN format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) ELSE '' END
    FROM pg_constraint WHERE oid = $1`,
  "domain constraint": `
    SELECT CASE WHEN contype <> 'n'
      THEN format('ALTER DOMAIN %s ADD CONSTRAINT %I %s', contypid::regtype, conname, pg_get_constraintdef(oid)) ELSE '' END
    FROM pg_constraint WHERE oid = $1`,
  index: `SELECT replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON ') FROM pg_index WHERE indexrelid = $1 AND indisvalid`,
  trigger: `SELECT concat(pg_get_triggerdef(oid), ${ENABLING("tgenabled", "TRIGGER", "tgname", "tgrelid")}) FROM pg_trigger WHERE oid = $1`,
  rule: `SELECT concat(pg_get_ruledef(oid), ${ENABLING("ev_enabled", "RULE", "rulename", "ev_class")}) FROM pg_rewrite WHERE oid = $1`,
  function: ROUTINE,
  procedure: ROUTINE,
  aggregate: `
    SELECT concat('CREATE AGGREGATE ', pronamespace::regnamespace, '.', quote_ident(proname),
      ' (', coalesce(nullif(pg_get_function_arguments(p.oid), ''), '*'), ') (SFUNC = ', aggtransfn, ', STYPE = ', aggtranstype::regtype,
      ', FINALFUNC = ' || nullif(aggfinalfn::oid, 0)::regproc, CASE WHEN aggfinalextra THEN ', FINALFUNC_EXTRA' END,
      ', INITCOND = ' || quote_literal(agginitval), ')')
    FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid WHERE p.oid = $1 AND aggkind = 'n'`,
  operator: `
    SELECT concat('CREATE OPERATOR ', oprnamespace::regnamespace, '.', oprname, ' (FUNCTION = ', oprcode,
      ', LEFTARG = ' || nullif(oprleft, 0)::regtype, ', RIGHTARG = ', oprright::regtype, ')')
    FROM pg_operator WHERE oid = $1`,
  cast: `
    SELECT concat('CREATE CAST (', castsource::regtype, ' AS ', casttarget::regtype, ') ',
      CASE castmethod WHEN 'f' THEN 'WITH FUNCTION ' || castfunc::regprocedure WHEN 'i' THEN 'WITH INOUT' ELSE 'WITHOUT FUNCTION' END,
      CASE castcontext WHEN 'i' THEN ' AS IMPLICIT' WHEN 'a' THEN ' AS ASSIGNMENT' END)
    FROM pg_cast WHERE oid = $1`,
  type: `
    SELECT CASE typtype
      WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', o.oid::regtype,
        (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = o.oid))
      WHEN 'c' THEN format('CREATE TYPE %s AS (%s)', o.oid::regtype, ${COLUMNS("o.typrelid")})
      WHEN 'r' THEN (SELECT format('CREATE TYPE %s AS RANGE (SUBTYPE = %s)', rngtypid::regtype, rngsubtype::regtype)
        FROM pg_range WHERE rngtypid = o.oid AND rngcanonical = 0)
      WHEN 'd' THEN concat('CREATE DOMAIN ', o.oid::regtype, ' AS ', format_type(typbasetype, typtypmod),
        ${COLLATE("o.typcollation", "(SELECT typcollation FROM pg_type WHERE oid = o.typbasetype)")},
        ' DEFAULT ' || pg_get_expr(typdefaultbin, 0), CASE WHEN typnotnull THEN ' NOT NULL' END)
      END FROM pg_type o WHERE o.oid = $1`,
  // The C library's collations are not in PGlite. ICU's come nearest.
  collation: `
    SELECT format('CREATE COLLATION IF NOT EXISTS %s.%I %s', collnamespace::regnamespace, collname,
      CASE WHEN locale ~ '^(C|POSIX)$' THEN 'FROM "C"' WHEN locale ~ '^C\\.' THEN 'FROM pg_c_utf8'
        ELSE format('(PROVIDER = icu, DETERMINISTIC = %s, LOCALE = %L)', collisdeterministic::text,
          CASE collprovider WHEN 'i' THEN locale ELSE substring(locale, '^[a-z]*') END) END)
    FROM pg_collation c, coalesce(to_jsonb(c) ->> 'colllocale', to_jsonb(c) ->> 'colliculocale', collcollate) locale
    WHERE oid = $1`,
};

export async function definitionOf(thing: Thing, server: Client): Promise<string | undefined> {
  const query = QUERIES[thing.kind];
  return (query && (await rowsOf<[string | null]>(server, query, [thing.oid]))[0]?.[0]) ?? undefined;
}
