import type { ConfigureContext } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { textFormatter } from "../../values/convert";
import { positionsOf } from "../../values/field";
import { Unconverted } from "../../values/value";
import { listedNames, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import type { RowPlan } from "../steps/row-plan";

/** It logs only for a workflow that reads its log, so no value reaches a saved output. But it fails where logging fails in Hop. */
export const writeToLog = rowByRow({
  ids: ["WriteToLog"],
  label: "Write to log",
  family: "flow",
  nature: "pure",
  configure(settings, context) {
    const names = listedNames(settings);
    const isSilent = /detailed|debug|rowlevel/i.test(textOr(settings, "loglevel", ""));
    const limit = settings.flag("limitRows") ? Math.max(1, settings.integer("limitRowsNumber", 0)) : Infinity;
    return (row) => {
      if (context.pipeline.log) return logRows(row, settings, context, limit);
      const reads = [...row.input.keys()].filter((index) => row.input[index].lazy);
      let logged: number[] | undefined;
      let count = 0;
      row.compute(reads, (values) => {
        // A field that is gone matters only once a row comes.
        logged ??= names.length > 0 ? positionsOf(row.input, names) : reads;
        for (const index of isSilent || count++ >= limit ? [] : logged) {
          const value = values[reads.indexOf(index)];
          if (value instanceof Unconverted) throw new InspectorError(value.reason);
        }
      });
    };
  },
});

function logRows(row: RowPlan, settings: XmlElement, context: ConfigureContext, limit: number): void {
  const { variables, environment } = context;
  const names = listedNames(settings);
  const message = variables.resolveKnown(textOr(settings, "logmessage", ""));
  const formatters = row.input.map((field) => textFormatter(field, environment));
  let count = 0;
  row.compute([...row.input.keys()], (values) => {
    if (count++ >= limit) return;
    const lines = (names.length > 0 ? positionsOf(row.input, names) : [...row.input.keys()]).map(
      (at) =>
        `${settings.flag("displayHeader") ? `${row.input[at].name} = ` : ""}${formatters[at](values[at])}\n`,
    );
    const heading = `\n------------> Linenr ${count}------------------------------\n${message && `${message}\n\n`}`;
    loggerOf(context)?.(`${heading}${lines.join("")}\n====================`, settings.text("loglevel"));
  });
}

/** Writes a transform's line. Undefined unless a workflow reads the log. */
export function loggerOf({
  pipeline: { log },
  variables,
  transformName,
}: ConfigureContext): ((message: string, level?: string) => void) | undefined {
  return log?.writeOfTransform.bind(log, `${transformName}.${variables.get("Internal.Transform.CopyNr")}`);
}
