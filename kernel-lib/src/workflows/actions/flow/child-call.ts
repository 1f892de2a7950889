// What the actions Pipeline and Workflow have in common.
import { dirname } from "node:path";
import { FatalError, InspectorError, messageOf, Refusal } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import type { GraphAction } from "../../../protocol/workflow";
import { existsSync, makeFolder, open } from "../../../system/disk";
import type { ActionContext, ActionEffects, ActionRun, Called } from "../../action";
import type { Log } from "../../log";
import { type ActionResult, type ResultRow, textAt } from "../../result";
import { nowAs } from "../files/local-files";

export interface ParameterLine {
  readonly name: string;
  readonly value: string;
  /** Of the result row. */
  readonly field?: string;
}

export function childOf(kind: "pipeline" | "workflow") {
  return (settings: XmlElement): NonNullable<GraphAction["runs"]> => ({
    kind,
    file: settings.text("filename") ?? "",
    ...(settings.flag("exec_per_row") && { forEveryRow: true }),
  });
}

export class ChildCall {
  readonly parameters: readonly ParameterLine[];
  readonly passesAllParameters: boolean;
  readonly isPerRow: boolean;
  readonly effects: ActionEffects;
  private readonly logFile?: string;

  constructor(
    private readonly settings: XmlElement,
    private readonly context: ActionContext,
  ) {
    if (/[1-9]/.test(context.variables.resolve(settings.text("wait_timeout") ?? "")))
      throw new Refusal('"Wait timeout" is not supported.');
    this.parameters = settings.children("parameters/parameter").flatMap((line) => {
      const [name, value = "", field] = ["name", "value", "stream_name"].map((tag) => line.text(tag));
      return name ? { name, value, field: field?.trim() ? field : undefined } : [];
    });
    this.passesAllParameters = settings.flag("parameters/pass_all_parameters", true);
    this.isPerRow = settings.flag("exec_per_row");
    this.logFile = settings.flag("set_logfile") ? this.logPath() : undefined;
    this.effects = {
      takes: [...(this.isPerRow ? (["rows"] as const) : []), ...(this.logFile ? (["log"] as const) : [])],
      gives: ["lines", "log", ...(settings.flag("clear_rows") || this.isPerRow ? (["rows"] as const) : [])],
      ...(this.logFile && { writes: [{ kind: "file", name: this.logFile }] }),
    };
  }

  get fromRows(): Called["fromRows"] {
    return this.parameters.flatMap(({ name, field }) =>
      field && this.isPerRow ? { variable: name, field } : [],
    );
  }

  /** Only "Execute for every result row" gives a row. */
  fieldText(row: ResultRow | undefined, field: string): string {
    try {
      return (row && textAt(row, field, this.context.environment)) ?? "";
    } catch (error) {
      throw new FatalError(messageOf(error));
    }
  }

  /** Starts the child once, or for each row until one fails. `start` gives what the result takes on. */
  async run(
    result: ActionResult,
    run: ActionRun,
    start: (row: ResultRow | undefined, log: Log) => Promise<ActionResult>,
  ): Promise<void> {
    const { settings, logFile, context } = this;
    const log = run.log.child(logFile && settings.text("loglevel"));
    await using file = logFile ? await this.openLog(logFile) : undefined;
    try {
      for (const row of this.isPerRow ? result.rows : [undefined]) {
        if (row && (result.errors > 0 || context.scope.isStopped)) break;
        if (row) result.rows = [row];
        const ending = start(row, log);
        if (settings.flag("wait_until_finished", true)) result.takeOver(await ending);
        else run.leave(ending);
      }
    } finally {
      await file?.writeFile(log.text);
    }
    if (logFile) result.addFile(logFile, context, "LOG");
    result.isTrue = result.errors === 0;
  }

  private logPath(): string {
    const { settings, context } = this;
    const stamp = (tag: string, mask: string): string =>
      settings.flag(tag) ? `_${nowAs(mask, context)}` : "";
    const extension = settings.text("logext");
    const name = `${settings.text("logfile") ?? ""}${stamp("add_date", "yyyyMMdd")}${stamp("add_time", "HHmmss")}`;
    if (!name && !extension) throw new InspectorError('The setting "Name of logfile" is empty.');
    return context.resolvePath(extension ? `${name}.${extension}` : name);
  }

  private async openLog(path: string): ReturnType<typeof open> {
    if (this.settings.flag("create_parent_folder")) await makeFolder(dirname(path));
    if (!existsSync(dirname(path)))
      throw new InspectorError(`The log's folder ${dirname(path)} does not exist.`);
    return open(path, this.settings.flag("set_append_logfile") ? "a" : "w");
  }
}
