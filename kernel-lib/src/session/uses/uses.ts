import { UsageError } from "../../errors";
import { countLabel } from "../../protocol/labels";
import type { MimeBundle } from "../../protocol/result";
import type { FieldUse } from "../../protocol/uses";
import { MOST_STOPS, usesSvg } from "../../protocol/uses-picture";
import { readNow } from "../calls";
import { checker } from "../checker";
import { blocksBundle, type Displayable, toMimeBundle, withHidden } from "../display";
import { SOURCE_OPTIONS, type SourceOptions } from "../pipelines/load-options";
import { currentSurroundings } from "../pipelines/pipeline-source";
import type { Session } from "../session";
import type { UsesAnswer, UsesRequest } from "./service";

/** One entry per place that reads or writes the field, or one made from it. As a cell's value it shows as a graph and a table. */
export interface Uses extends Array<FieldUse>, Displayable {}

const checkOptions = checker<SourceOptions>(SOURCE_OPTIONS);

/** @internal */
export function usesIn(session: Session, field: string, path = ".", options?: SourceOptions): Promise<Uses> {
  const request = readNow<UsesRequest>(() => {
    if (typeof field !== "string" || !field.trim())
      throw new UsageError('Name a field or a column, such as "amount" or "orders.amount".');
    if (typeof path !== "string")
      throw new UsageError("Give the path of a folder or a file after the field.");
    const checked = checkOptions(options);
    if (checked.inputs) throw new UsageError("Nothing runs, so no rows can stand in for a transform.");
    return {
      field: field.trim(),
      path,
      options: structuredClone(checked),
      surroundings: currentSurroundings(),
    };
  });
  return session.calls.add(async (context) => {
    const answer = await session.projectReader.call("uses", await request, context);
    return withHidden(answer.uses, { [toMimeBundle]: () => bundleOf(field, answer) });
  });
}

function bundleOf(field: string, answer: UsesAnswer): MimeBundle {
  const { uses, graph } = answer;
  const stepOf = ({ file, step }: FieldUse): string => JSON.stringify([file, step]);
  const sources = new Set(uses.flatMap((use) => use.from.map((name) => stepOf(use) + name)));
  // The column "from" says that these are read.
  const shown = uses.filter(
    (use) => use.use !== "reads" || use.storage || !sources.has(stepOf(use) + use.field),
  );
  const rows = shown.map(({ file, step, use, field: name, from, storage = "", isCertain, note = "" }) => [
    ...[file, step, isCertain || use === "unknown" ? use : `${use}?`, name],
    ...[from.join(", "), storage, note],
  ]);
  const header = ["file", "step", "use", "field", "from", "table or file", "note"];
  const filled = header.flatMap((_, at) => (rows.some((row) => row[at]) ? at : []));
  const pick = (cells: string[]): string[] => filled.map((at) => cells[at]);
  return blocksBundle([
    { svg: usesSvg(graph, `Where ${field} goes`) },
    summaryOf(field, answer),
    ...(rows.length > 0 ? [{ header: pick(header), rows: rows.map(pick), alignsRight: [] }] : []),
  ]);
}

function summaryOf(field: string, { uses, graph, fileCount, nearName }: UsesAnswer): string {
  const count = (some: readonly FieldUse[], keyOf: (use: FieldUse) => unknown): number =>
    new Set(some.map((use) => JSON.stringify(keyOf(use)))).size;
  const certain = uses.filter(({ isCertain }) => isCertain);
  const steps = count(certain, ({ file, step }) => [file, step]);
  const written = count(
    certain.filter(({ use }) => use === "writes"),
    ({ storage, field: name }) => [storage, name],
  );
  const unknown = count(
    uses.filter(({ use }) => use === "unknown"),
    ({ file, step }) => [file, step],
  );
  return [
    steps > 0
      ? `"${field}" is used in ${countLabel(steps, "step")}, and reaches ${countLabel(written, "output column")}.`
      : `Nothing that we can read uses "${field}".`,
    nearName && `Did you mean "${nearName}"?`,
    unknown > 0 && `${countLabel(unknown, "place")} that we cannot read may use it.`,
    uses.some(({ use, isCertain }) => !isCertain && use !== "unknown") && "A ? marks what it may reach.",
    graph.stops.length > MOST_STOPS && `The graph shows the first ${MOST_STOPS} stops.`,
    `${countLabel(fileCount, "file")} read. Nothing ran, and no connection was tried.`,
  ]
    .filter(Boolean)
    .join(" ");
}
