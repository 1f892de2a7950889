// The fields that a transform gives, without a connection, and where those of its input are not all known.
import type { ConfiguredCopy } from "../../engine/configure";
import type { Neighbours, Step } from "../../engine/transform";
import { InspectorError, messageOf, Refusal } from "../../errors";
import { MissingField, type ValueType } from "../../values/field";
import type { Stream } from "./stream";

/** What an untyped field is taken for, one after the other, until the transform accepts it. */
const TYPES: readonly ValueType[] = ["String", "Number", "Date", "Integer", "Geometry", "Boolean", "Binary"];

function needsRun(): never {
  throw new Refusal("It runs another pipeline.");
}

/** Undefined if it does not open. The inputs gain the fields that it asks for, where they may have them. */
export async function openOffline(
  { configured }: ConfiguredCopy,
  inputs: readonly Stream[],
  neighbours: Neighbours,
): Promise<Step | undefined> {
  const tries = new Map<string, number>();
  for (;;) {
    try {
      return await configured.open({
        ...neighbours,
        isAllowedToWrite: false,
        openChild: needsRun,
        childRuns: needsRun,
      });
    } catch (error) {
      // A guessed type may also be one that the transform never expects.
      if (!listMissing(error, inputs) && !retype(messageOf(error), inputs, tries)) return undefined;
    }
  }
}

function listMissing(error: unknown, inputs: readonly Stream[]): boolean {
  if (!(error instanceof MissingField))
    return error instanceof InspectorError && listMissing(error.cause, inputs);
  const asked = inputs.filter(({ fields }) => fields === error.fields);
  const grows = (input: Stream): boolean =>
    input.fields.length < (input.find(error.field), input.fields.length);
  return (asked.length > 0 ? asked : inputs).filter(grows).length > 0;
}

/** Gives the next type to the untyped fields that the message names, or else to all. */
function retype(message: string, inputs: readonly Stream[], tries: Map<string, number>): boolean {
  const untyped = inputs.flatMap(({ fields, nodes, untyped }) =>
    nodes.flatMap((node, at) => (node.name !== undefined && untyped.has(node) ? { fields, at } : [])),
  );
  const named = untyped.filter(({ fields, at }) => message.includes(`"${fields[at].name}"`));
  const chosen = named.length > 0 ? named : untyped;
  const key = named.map(({ fields, at }) => fields[at].name).join();
  const count = tries.get(key) ?? 0;
  if (count >= TYPES.length || chosen.length === 0) return false;
  tries.set(key, count + 1);
  for (const { fields, at } of chosen)
    fields[at] = { name: fields[at].name, type: TYPES[(count + 1) % TYPES.length] };
  return true;
}
