import { InspectorError, withContext } from "../../errors";
import type { LayerInfo } from "../../protocol/result";
import { type Field, indexOfField, requireField, type ValueType } from "../../values/field";
import type { Value } from "../../values/value";

export const SIDES = ["before", "after"] as const;
export type Side = (typeof SIDES)[number];
export type Sides<T> = Readonly<Record<Side, T>>;

/** A field that both sides have, with its position in each. */
export interface SharedField extends Sides<number> {
  readonly name: string;
  /** Undefined if it changed. */
  readonly type?: ValueType;
  readonly isGeometry: boolean;
  /** Where one side is a file: what is compared in a value's place. */
  filedForm?(value: Value): Value;
}

export interface SchemaChange {
  readonly field: string;
  readonly change: "added" | "removed" | "retyped";
  readonly before?: ValueType;
  readonly after?: ValueType;
}

export interface Schema {
  readonly keys: readonly SharedField[];
  /** The compared fields that are no keys. */
  readonly values: readonly SharedField[];
  readonly changes: SchemaChange[];
  /** Both sides have fields, but none in common. */
  readonly areUnrelated: boolean;
}

export function bySide<T>(make: (side: Side) => T): Sides<T> {
  return { before: make("before"), after: make("after") };
}

/** Pairs fields by name, as Hop finds them: the order does not count, and case only where it must. */
export function matchSchemas(
  layers: Sides<LayerInfo>,
  key: readonly string[],
  ignore: readonly string[],
): Schema {
  const open = bySide((side) => {
    const { fields } = layers[side];
    const ignored = ignore.map((name) => indexOfField(fields, name));
    return new Map([...fields.entries()].filter(([position]) => !ignored.includes(position)));
  });
  const shared: SharedField[] = [];
  const changes: SchemaChange[] = [];
  for (const nameOf of [({ name }: Field) => name, ({ name }: Field) => name.toLowerCase()]) {
    for (const [after, field] of open.after) {
      const [before, earlier] = [...open.before].find(([, other]) => nameOf(other) === nameOf(field)) ?? [];
      if (before === undefined || !earlier) continue;
      open.before.delete(before);
      open.after.delete(after);
      const isGeometry =
        layers.before.geometryFields.includes(before) || layers.after.geometryFields.includes(after);
      const isRetyped = earlier.type !== field.type;
      shared.push({ name: field.name, before, after, isGeometry, ...(!isRetyped && { type: field.type }) });
      if (isRetyped)
        changes.push({ field: field.name, change: "retyped", before: earlier.type, after: field.type });
    }
  }
  for (const { name, type } of open.before.values())
    changes.push({ field: name, change: "removed", before: type });
  for (const { name, type } of open.after.values())
    changes.push({ field: name, change: "added", after: type });

  const keys = key.map((name) => {
    const { after } = bySide((side) =>
      withContext(`The key ${side}`, () => requireField(layers[side].fields, name)),
    );
    const found = shared.find((field) => field.after === after);
    if (!found) throw new InspectorError(`The key "${name}" is not among the fields that are compared.`);
    return found;
  });
  const values = shared.filter((field) => !keys.includes(field)).sort((a, b) => a.after - b.after);
  const areUnrelated = shared.length === 0 && SIDES.every((side) => layers[side].fields.length > 0);
  return { keys: [...new Set(keys)], values, changes, areUnrelated };
}

export function schemaSentence({ field, change, before, after }: SchemaChange): string {
  if (change === "retyped") return `The field "${field}" was ${before} and is now ${after}.`;
  return `The ${before ?? after} field "${field}" was ${change}.`;
}
