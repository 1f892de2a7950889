import { setTimeout } from "node:timers/promises";
import { fromNothing } from "../../engine/passage";
import type { ConfigureContext, RunContext, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { converter } from "../../values/convert";
import { type Field, withUniqueNames } from "../../values/field";
import type { Row } from "../../values/value";
import { asTextField, readField, setsEmptyString } from "../options/field-definition";
import { parseCount, textOr } from "../options/settings";

export const rowGenerator: Transform = {
  ids: ["RowGenerator"],
  label: "Generate rows",
  family: "input",
  nature: "pure",
  passes: fromNothing,
  configure(settings, context) {
    const constants = readConstants(settings, context);
    if (!settings.flag("never_ending")) {
      const limit = readLimit(settings, context);
      const fields = withUniqueNames(constants.fields);
      return { open: () => ({ fields, run: (run) => repeat(constants.row, limit, run) }) };
    }
    const clock = readClock(settings, context);
    const times = [clock.timeField, clock.previousTimeField].filter(Boolean);
    const fields = withUniqueNames([
      ...times.map((name): Field => ({ name, type: "Date" })),
      ...constants.fields,
    ]);
    return {
      effects: { varies: () => "clock" },
      open: () => ({ fields, run: (run) => tick(constants.row, clock, run) }),
    };
  },
};

interface Clock {
  readonly intervalMillis: number;
  /** Empty for none. */
  readonly timeField: string;
  readonly previousTimeField: string;
}

function readConstants(
  settings: XmlElement,
  { environment }: ConfigureContext,
): { fields: Field[]; row: Row } {
  const elements = settings.children("fields/field").filter((element) => element.text("type"));
  const fields = elements.map((element) => readField(element, 0));
  const row = fields.map((field, index) => {
    if (setsEmptyString(elements[index], field)) return "";
    return converter(asTextField(field), field, environment)(elements[index].text("nullif") ?? null);
  });
  return { fields, row };
}

function readLimit(settings: XmlElement, { variables, environment }: ConfigureContext): number {
  const text = variables.resolve(textOr(settings, "limit", "10"));
  const limit = parseCount(text, environment);
  if (limit === undefined || limit < 0) throw new InspectorError(`The limit "${text}" is no number of rows.`);
  return limit;
}

function readClock(settings: XmlElement, { variables, environment }: ConfigureContext): Clock {
  return {
    intervalMillis:
      parseCount(variables.resolve(textOr(settings, "interval_in_ms", "5000")), environment) ?? 0,
    timeField: textOr(settings, "row_time_field", "now"),
    previousTimeField: textOr(settings, "last_time_field", "FiveSecondsAgo"),
  };
}

async function repeat(row: Row, limit: number, { output }: RunContext): Promise<void> {
  for (let count = 0; count < limit; count++) {
    output.put(row);
    if (output.full) await output.flush();
  }
}

async function tick(constants: Row, clock: Clock, { output, signal }: RunContext): Promise<void> {
  const paced = clock.intervalMillis > 0;
  for (let previous: Date | null = null; ;) {
    const now = new Date();
    output.put([
      ...(clock.timeField ? [now] : []),
      ...(clock.previousTimeField ? [previous] : []),
      ...constants,
    ]);
    previous = now;
    if (paced || output.full) await output.flush();
    if (paced) await setTimeout(clock.intervalMillis, undefined, { signal });
  }
}
