import { userEnvironment } from "../../apache-hop/server/chosen-hop";
import { hasHop } from "../../apache-hop/server/installation";
import { UsageError } from "../../errors";
import { countLabel } from "../../protocol/labels";
import { escapeHtml, htmlTable, inertBlock, paragraph } from "../../protocol/markup";
import { type CheckedFile, OBSTACLE_KINDS, type ReportedObstacle } from "../../protocol/obstacles";
import { printable } from "../../protocol/plain-text";
import { readNow } from "../calls";
import { checker } from "../checker";
import { type Displayable, toMimeBundle, withHidden } from "../display";
import { SOURCE_OPTIONS, type SourceOptions } from "../pipelines/load-options";
import type { PipelineLike } from "../pipelines/pipeline";
import { currentSurroundings } from "../pipelines/pipeline-source";
import { runSourceIn, type WorkflowLike } from "../pipelines/workflow";
import type { Session } from "../session";
import type { CheckRequest } from "./service";

/** One entry per pipeline and workflow. As a cell's value it shows as a table. */
export interface CheckReport extends Array<CheckedFile>, Displayable {}

const checkOptions = checker<SourceOptions>(SOURCE_OPTIONS);

/** @internal */
export function checkIn(
  session: Session,
  given: PipelineLike | WorkflowLike = ".",
  options?: SourceOptions,
): Promise<CheckReport> {
  const target = readNow<CheckRequest["target"]>(() => {
    const checked = checkOptions(options);
    const hasRows = Object.values(checked.inputs ?? {}).some((input) => typeof input !== "string");
    if (typeof given === "string" && !hasRows)
      return { path: given, options: structuredClone(checked), surroundings: currentSurroundings() };
    if (options)
      throw new UsageError("Give these options to loadPipeline, and check the pipeline that it gives.");
    return runSourceIn(session, given);
  });
  return session.calls.add(async (context) => {
    const request = { target: await target, hasHop: hasHop(userEnvironment()) };
    const files = await session.projectReader.call("check", request, context);
    return withHidden(files, {
      [toMimeBundle]: () => ({
        "text/html": tableOf(files),
        "text/plain": [summaryOf(files), ...checkLines(files)].join("\n"),
      }),
    });
  });
}

/** @internal */
export function summaryOf(files: readonly CheckedFile[]): string {
  const pipelines = files.filter(({ file }) => !/\.hwf$/i.test(file));
  const workflows = files.length - pipelines.length;
  const free = pipelines.filter(({ obstacles }) => obstacles.length === 0).length;
  const ours = pipelines.filter(({ obstacles }) =>
    obstacles.some(({ kind }) => OBSTACLE_KINDS[kind].isOurs),
  ).length;
  const counts = [
    `${free} without an obstacle`,
    ...(free + ours < pipelines.length
      ? [`${pipelines.length - free - ours} with only the project's own`]
      : []),
    ...(ours > 0 ? [`${ours} with what Hop Inspector lacks`] : []),
  ];
  return [
    ...(pipelines.length > 0 ? [`${countLabel(pipelines.length, "pipeline")}: ${counts.join(", ")}.`] : []),
    ...(workflows > 0 ? [`${countLabel(workflows, "workflow")}.`] : []),
    "Nothing ran, and no connection was tried.",
  ].join(" ");
}

/** @internal */
export function checkLines(files: readonly CheckedFile[]): string[] {
  return files
    .flatMap((each) => [
      `${each.file}: ${verdictOf(each)}`,
      ...each.obstacles.map(({ step, kind, message }) => `  ${step && `"${step}" `}[${kind}] ${message}`),
    ])
    .map(printable);
}

function verdictOf({ obstacles, opens }: CheckedFile): string {
  if (obstacles.length === 0) return "opens";
  return opens.length > 0 ? `opens up to ${opens.map((name) => `"${name}"`).join(", ")}` : "does not open";
}

/** Its sentences wrap, unlike the cells of other tables. What needs attention comes first. */
function tableOf(files: readonly CheckedFile[]): string {
  const cellsOf = ({ step, kind, message, remedy }: ReportedObstacle): string[] => [
    step,
    kind,
    message.slice(0, message.length - remedy.length),
    remedy,
  ];
  const rows = files
    .toSorted((a, b) => Number(b.obstacles.length > 0) - Number(a.obstacles.length > 0))
    .flatMap((each) => {
      const [first = ["", "", "", ""], ...rest] = each.obstacles.map(cellsOf);
      return [[each.file, verdictOf(each), ...first], ...rest.map((cells) => ["", "", ...cells])];
    });
  const header = ["file", "verdict", "step", "kind", "obstacle", "remedy"];
  return inertBlock(paragraph(escapeHtml(summaryOf(files))) + htmlTable(header, rows, [], true));
}
