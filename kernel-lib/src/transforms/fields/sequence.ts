import { type ConfigureContext, writer } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, newField } from "../../values/field";
import { databaseSequence } from "../database/database-sequence";
import { parseLong, requireText, textOr } from "../options/settings";
import type { Compute } from "../steps/program";
import { rowByRow } from "../steps/row-by-row";

export const sequence = rowByRow({
  ids: ["Sequence"],
  label: "Add sequence",
  family: "fields",
  newer: { configuration_transform: "sequenceFromRow" },
  nature: (settings) =>
    settings.flag("use_database") ? writer("it draws its values from a database sequence") : "pure",
  configure(settings, context) {
    if (settings.flag("use_database")) return databaseSequence(settings, context);
    if (settings.text("configuration_transform"))
      throw new Refusal("Taking the counter's settings from another transform is not supported.");
    const options = readOptions(settings, context);
    let used: { next: () => bigint; users: Set<string> } | undefined;
    const draw: Compute = (_, __, { shared }) => {
      if (!used) {
        used = shared(`counter ${options.counterName}`, () => ({
          next: counter(options),
          users: new Set<string>(),
        }));
        used.users.add(context.transformName);
      }
      return used.next();
    };
    return {
      // Which of them gets a number depends on what else runs, and in Hop on its threads.
      effects: { varies: () => (used && used.users.size > 1 ? "chance" : undefined) },
      plan: (row) => row.add(options.field, row.compute([], draw)),
    };
  },
});

interface Options {
  readonly field: Field;
  /** Copies, and transforms with the same counter name, draw from one counter. */
  readonly counterName: string;
  readonly start: bigint;
  readonly increment: bigint;
  readonly limit: bigint;
}

function readOptions(settings: XmlElement, { variables, environment }: ConfigureContext): Options {
  if (!settings.flag("use_counter")) throw new InspectorError("It uses neither a counter nor a database.");
  const name = requireText(settings, "valuename", "Name of value");
  const long = (path: string, label: string): bigint =>
    parseLong(variables.resolve(textOr(settings, path, "")), label);
  return {
    field: newField(name, "Integer", environment),
    counterName: variables.resolve(settings.text("counter_name")) || name,
    start: long("start_at", "The start value"),
    increment: long("increment_by", "The increment"),
    limit: long("max_value", "The maximum"),
  };
}

/** Starts again after the limit, if that lies in the direction of counting. */
function counter({ start, increment, limit }: Options): () => bigint {
  const [wrapsUp, wrapsDown] = [increment > 0n && limit > start, increment < 0n && limit < start];
  let next = start;
  return () => {
    const value = next;
    next = BigInt.asIntN(64, value + increment);
    if ((wrapsUp && next > limit) || (wrapsDown && next < limit)) next = start;
    return value;
  };
}
