import { messageOf, UsageError } from "../../errors";
import { dataFormatOf } from "../../pipeline/data-file";
import type { PipelineInput } from "../../pipeline/inputs";
import type { PipelineSource } from "../../pipeline/load";
import { extentLabel, streamLabel } from "../../protocol/labels";
import { isWhole } from "../../protocol/result";
import { digestOf } from "../../store/manifest";
import type { Field, ValueType } from "../../values/field";
import { typeOfValue, Unconverted, type Value } from "../../values/value";
import { encodeValue, type WireValue } from "../../values/wire";
import { checker, isRecord } from "../checker";
import { Layer } from "../layers/layer";
import { Result } from "../runs/result";
import type { Session } from "../session";
import { SOURCE_OPTIONS, type SourceOptions } from "./load-options";

export interface LoadOptions extends Omit<SourceOptions, "inputs"> {
  /** By transform: a layer, the path of a data file, or rows, in place of its output. What lies above it does not run. */
  inputs?: Record<string, Layer | Result | string | readonly object[]>;
}

export const checkLoadOptions = checker<LoadOptions>(SOURCE_OPTIONS);

/** A cache is protected only while its layer is reachable. */
const heldLayers = new WeakMap<PipelineInput, Layer>();

/** Those that are no data files. Row objects are copied, so later changes to them do not count. A layer's rows stay in its store. */
export function packInputs(
  inputs: LoadOptions["inputs"] = {},
  session: Session,
): Record<string, PipelineInput> {
  return Object.fromEntries(
    Object.entries(inputs).flatMap(([name, given]): [string, PipelineInput][] => {
      if (typeof given === "string" && dataFormatOf(given)) return [];
      if (given instanceof Result && given.layers.length === 1)
        return [[name, ofLayer(name, given.layers[0], session)]];
      if (given instanceof Layer) return [[name, ofLayer(name, given, session)]];
      if (Array.isArray(given)) return [[name, ofObjects(name, given)]];
      throw new UsageError(
        `The input of "${name}" must be the path of a data file, an array of row objects, or a layer such as result.layers[0].`,
      );
    }),
  );
}

export function requireOpenInputs({ inputs = {} }: PipelineSource, session: Session): void {
  for (const [name, { content }] of Object.entries(inputs)) {
    if ("layer" in content) requireOpen(name, content.layer, session);
  }
}

function requireOpen(name: string, id: string, session: Session): void {
  if (session.layers.has(id)) return;
  throw new UsageError(`The layer that is the input of "${name}" is closed. Capture and give it again.`);
}

/** With `typed`, its fields stay as they are, whatever the transform declares. */
export function ofLayer(name: string, layer: Layer, session: Session, typed?: true): PipelineInput {
  requireOpen(name, layer.id, session);
  const { folder, fields, parts } = session.layers.get(layer.id).layer.store;
  const { info } = layer;
  const kind =
    !isWhole(info) &&
    (info.kind === "sample" ? "a sample" : info.ending === "completed" ? "a part" : "an incomplete cache");
  const state = info.freshness?.state ?? "not checked";
  const input: PipelineInput = {
    digest: digestOf([fields.map((field) => [field.name, field.type]), parts.map(({ sha256 }) => sha256)]),
    fields,
    ...(typed && { typed }),
    ...(kind && { remark: `${kind} of ${streamLabel(info.stream)} (${extentLabel(info)})` }),
    ...(state !== "fresh" && { doubt: { state, capturedAt: info.sourcesReadAt ?? info.capturedAt } }),
    content: { layer: layer.id, folder, parts },
  };
  heldLayers.set(input, layer);
  return input;
}

function ofObjects(name: string, objects: readonly unknown[]): PipelineInput {
  const { fields, rows } = cellsOfObjects(objects, `the input of "${name}"`);
  return { digest: digestOf([fields, rows]), fields, content: { rows } };
}

/** A field has the type of its first value, and each cell its own. `whole` names the objects in a message. */
export function cellsOfObjects(
  objects: readonly unknown[],
  whole: string,
): { fields: Field[]; rows: (readonly [ValueType, WireValue])[][] } {
  const types = new Map<string, ValueType | undefined>();
  const cells = Array.from(objects, (object, index) => {
    const place = `Row ${index + 1} of ${whole}`;
    if (!isRecord(object)) throw new UsageError(`${place} is no object with a value per field name.`);
    const row = new Map<string, [ValueType, WireValue]>();
    for (const [key, value] of Object.entries(object)) {
      try {
        if (value !== null && value !== undefined) row.set(key, cellOf(value));
      } catch (error) {
        throw new UsageError(`${place} has no usable value for "${key}": ${messageOf(error)}.`);
      }
      types.set(key, types.get(key) ?? row.get(key)?.[0]);
    }
    return row;
  });
  const fields = [...types].map(([key, type = "String"]): Field => ({ name: key, type }));
  const rows = cells.map((row) => fields.map((field) => row.get(field.name) ?? NULL_CELL));
  return { fields, rows };
}

const NULL_CELL = ["String", null] as const;

function cellOf(value: unknown): [ValueType, WireValue] {
  if (value instanceof Unconverted) throw new UsageError(value.reason.replace(/\.$/, ""));
  const type = typeOfValue(value);
  if (type === "Date" && Number.isNaN((value as Date).getTime())) throw new UsageError("the date is invalid");
  if (type) return [type, encodeValue(value as Value)];
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (tag === "Object" || tag === "Array") return ["JSON", JSON.stringify(value)];
  throw new UsageError(`Hop has no type for a ${tag}`);
}
