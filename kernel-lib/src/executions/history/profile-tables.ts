/** A transform's many profile sets as two tables. */
import { valueText } from "../../values/cell-text";
import { appendFields, type Field } from "../../values/field";
import type { Row, Table, Value } from "../../values/value";
import { type Figure, FIGURE_NAMES, FIGURES } from "../sampling/set-names";
import type { StoredSet } from "./stored-sets";

const text = (name: string): Field => ({ name, type: "String" });
const integer = (name: string): Field => ({ name, type: "Integer" });

const FIGURE_FIELDS = [
  text("field"),
  text("type"),
  integer("nulls"),
  integer("nonNulls"),
  text("min"),
  text("max"),
  integer("minLength"),
  integer("maxLength"),
];

/** One row for each field. */
export function figureTable(sets: readonly StoredSet[], timeZone: string, written?: number): Table {
  const values = lookUp(sets, "value");
  const layout = layoutOf(sets);
  const names = fieldNames(sets);
  const rows = names.map((name): Row => {
    const value = (figure: Figure): Value => values(name, figure)?.rows[0][0] ?? null;
    // A count of zero is not stored. It is zero if other fields have that count, or if no row is left for it.
    const isWhole = Number(value("nulls") ?? value("nonNulls")) === written;
    const count = (figure: Figure): Value =>
      value(figure) ?? (isWhole || names.some((other) => values(other, figure)) ? 0n : null);
    const type = (layout.find((field) => field.name === name) ?? values(name, "maxima")?.fields[0])?.type;
    return [
      name,
      type ?? null,
      count("nulls"),
      count("nonNulls"),
      valueText(value("minima"), timeZone),
      valueText(value("maxima"), timeZone),
      value("minLength"),
      value("maxLength"),
    ];
  });
  return { fields: FIGURE_FIELDS, rows };
}

/** The example rows, each after the field and the figure that it shows. */
export function exampleTable(sets: readonly StoredSet[], timeZone: string): Table {
  const examples = lookUp(sets, "samples");
  const found = fieldNames(sets).flatMap((name) =>
    FIGURE_NAMES.flatMap((figure) => {
      const set = examples(name, figure);
      return set ? [{ set, labels: [name, FIGURES[figure].label] }] : [];
    }),
  );
  // A column with a malformed value is text, but only in the sets that have that row.
  const layout = layoutOf(sets);
  const isMixed = layout.map(({ type }, index) => found.some(({ set }) => set.fields[index]?.type !== type));
  return {
    fields: appendFields(
      [text("profile_field"), text("profile_figure")],
      layout.map((field, index) => (isMixed[index] ? text(field.name) : field)),
    ),
    rows: found.flatMap(({ set, labels }) =>
      set.rows.map((row) => [
        ...labels,
        ...isMixed.map((mixed, index) => (mixed ? valueText(row[index] ?? null, timeZone) : row[index])),
      ]),
    ),
  };
}

function lookUp(
  sets: readonly StoredSet[],
  kind: "value" | "samples",
): (field: string, figure: Figure) => StoredSet | undefined {
  const byKey = new Map<string, StoredSet>();
  for (const set of sets) if (set.role.kind === kind) byKey.set(`${set.role.figure} ${set.role.field}`, set);
  return (field, figure) => byKey.get(`${figure} ${field}`);
}

function layoutOf(sets: readonly StoredSet[]): readonly Field[] {
  return sets.find(({ role }) => role.kind === "samples")?.fields ?? [];
}

function fieldNames(sets: readonly StoredSet[]): string[] {
  const profiled = sets.flatMap(({ role }) => ("field" in role ? [role.field] : []));
  return [...new Set([...layoutOf(sets).map(({ name }) => name), ...profiled])];
}
