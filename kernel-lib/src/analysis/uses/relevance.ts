// Which files a field can reach at all. Working out the fields of the others would take most of the time.
import type { Storage } from "../../engine/exchange";
import { reach } from "../../pipeline/graph";
import type { XmlElement } from "../../pipeline/xml";
import { familyOfOutline, type Outline, type OutlinedStep } from "./outline";
import type { SqlLinks } from "./sql-links";

/** What a file and those that it runs read and write: tables by their bare names, and all files as one. */
interface Traffic {
  readonly reads: string[];
  readonly writes: string[];
  /** It may have the field by itself, or has something that we cannot read. */
  isStart: boolean;
}

/** That of a writer which does not say where it writes. */
const ANY_TARGET = "/any";

const bareName = (name: string): string =>
  name
    .replace(/^.*\.|["`[\]]/g, "")
    .trim()
    .toLowerCase();
const keyOf = (storage: Storage): string =>
  typeof storage === "string" ? `/${storage}` : bareName(storage.table ?? "");

/** `sought` is a field, or a table's column. It errs towards too many. */
export function relevantAmong(outlines: readonly Outline[], sought: string, sql: SqlLinks): Outline[] {
  const [, table, column = sought] = /^(.+)\.([^.]+)$/.exec(sought) ?? [];
  // Hop numbers a name that is taken.
  const name = column.toLowerCase().replace(/(_\d+)+$/, "");
  const traffic = new Map(outlines.map((outline) => [outline, trafficOf(outline, name, sql)]));
  const readers = new Map<string, Outline[]>();
  for (const [outline, { reads }] of traffic)
    for (const key of new Set(reads)) readers.set(key, [...(readers.get(key) ?? []), outline]);
  const starts = [...traffic].flatMap(([outline, { isStart, reads, writes }]) =>
    isStart || (table && [...reads, ...writes].includes(bareName(table))) ? outline : [],
  );
  const reached = reach(
    starts,
    (outline) => traffic.get(outline)?.writes.flatMap((key) => readers.get(key) ?? []) ?? [],
  );
  return outlines.filter((outline) => reached.has(outline));
}

function trafficOf(outline: Outline, name: string, sql: SqlLinks): Traffic {
  const traffic: Traffic = { reads: [], writes: [], isStart: false };
  for (const { steps, topology } of familyOfOutline(outline)) {
    for (const step of steps) {
      const { exchange, place, fault } = step;
      if (exchange?.reads) traffic.reads.push(keyOf(exchange.reads.from));
      if (exchange?.writes) traffic.writes.push(keyOf(exchange.writes.to));
      if (exchange?.writes && exchange.keys) traffic.reads.push(keyOf(exchange.writes.to));
      if (exchange?.sql) {
        const { reads, writes, columns, isDoubtful } = sql.outline(exchange.sql);
        traffic.reads.push(...reads.map(bareName));
        traffic.writes.push(...writes.map(bareName));
        traffic.isStart ||=
          isDoubtful || [exchange.sql.text, ...columns].some((text) => text?.toLowerCase().includes(name));
      }
      const kind = topology?.natureOf(place.name).kind;
      if (kind === "writer" && !exchange) traffic.writes.push(ANY_TARGET);
      const isOpen =
        topology && (!topology.isBuiltin(place.name) || (kind === "reader" && !listsFields(step)));
      const mentions = ({ elements, content }: XmlElement): boolean => {
        if (elements.length > 0) return elements.some(mentions);
        const hasVariables = /\$\{|%%/.test(content);
        if (hasVariables) traffic.reads.push(keyOf("variables"));
        const text = (hasVariables && place.loaded?.variables.resolveIfPossible(content)) || content;
        return text.toLowerCase().includes(name);
      };
      traffic.isStart ||= Boolean(fault || isOpen || mentions(step.settings));
    }
  }
  if (traffic.reads.length > 0) traffic.reads.push(ANY_TARGET);
  return traffic;
}

/** Otherwise a file, a service or a schema names them. */
function listsFields({ exchange, settings }: OutlinedStep): boolean {
  if (exchange?.sql || typeof exchange?.reads?.columns === "object") return true;
  return (
    exchange?.reads?.columns === "by order" &&
    !settings.text("schemaDefinition") &&
    !settings.text("schema_definition")
  );
}
