import { adding, namedBy, oneForOne, opaque, reading } from "../../engine/passage";
import { type ConfigureContext, type Resource, type Transform, writer } from "../../engine/transform";
import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import type { Field } from "../../values/field";
import { writingStep } from "../steps/row-by-row";
import { GIVES_NO_ROWS } from "./stand-ins";

/** A writer that we can hold but not run. Unless it says otherwise, Hop's passes each row on as it came. */
interface HeldWriter
  extends Pick<Transform, "label" | "family">, Partial<Pick<Transform, "nature" | "onHop">> {
  changes?(settings: XmlElement, context: ConfigureContext): Resource[];
  /** The setting with which it makes other rows, which we cannot. */
  makesRows?(settings: XmlElement): string | false;
  emitsNone?(settings: XmlElement): boolean;
  fields?(input: readonly Field[], settings: XmlElement): readonly Field[];
}

/** Holding it lets the rows around it be inspected. Without `changes`, it writes what no transform of ours reads. */
export function heldWriter(
  id: string,
  { label, family, nature = "writer", onHop, ...held }: HeldWriter,
): Transform {
  const { emitsNone } = held;
  return {
    ids: [id],
    label,
    family,
    nature,
    passes: (step) => (held.makesRows?.(step.settings) ? opaque : oneForOne)(step),
    onHop: emitsNone
      ? { held: (settings, file) => (emitsNone(settings) ? GIVES_NO_ROWS.held?.(settings, file) : undefined) }
      : onHop,
    configure(settings, context) {
      const setting = held.makesRows?.(settings);
      if (setting) throw new Refusal(`${label} with ${setting} is not supported.`);
      return {
        effects: {
          writes: held.changes?.(settings, context) ?? [],
          cannotWrite: `Writing with ${label} (${id}) is not supported.`,
          hasNoCopy: true,
        },
        open({ inputFields }) {
          const fields = held.fields?.(inputFields, settings) ?? inputFields;
          return emitsNone?.(settings)
            ? { fields, run: ({ input }) => input.forEach(() => {}) }
            : writingStep(fields);
        },
      };
    },
  };
}

/** Transforms that only a real Hop runs, and of which we know the same. `labels` has Hop's name for each id. */
export function hopOnly(
  labels: Record<string, string>,
  declaration: Omit<Transform, "ids" | "label" | "configure">,
): Transform[] {
  return Object.entries(labels).map(([id, label]) => ({ ...declaration, ids: [id], label }));
}

/** Each row gains fields, which are made from those that the settings at `paths` name. */
export function addsFrom(...paths: string[]): Transform["passes"] {
  // With "parallelism", rows come out as they get ready.
  return (step) => [
    {
      ...adding(step, namedBy(step, ...paths)),
      match: step.settings.flag("parallelism") ? "values" : "order",
    },
  ];
}

/** The same where a row may come out any number of times. */
export function repeatsFrom(...paths: string[]): Transform["passes"] {
  return (step) => [reading(step, namedBy(step, ...paths), true)];
}

export const WRITES_UNKNOWN_ROWS = writer("we do not know which rows it passes on");
