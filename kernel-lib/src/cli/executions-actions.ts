import { InspectorError, UsageError } from "../errors";
import type { ExecutionQuery, ListedExecution } from "../protocol/executions";
import { countLabel } from "../protocol/labels";
import { printable } from "../protocol/plain-text";
import type { MimeBundle } from "../protocol/result";
import { Execution } from "../session/history/execution";
import { comparisonBundle, detailBundle, runsBundle } from "../session/history/execution-display";
import type { HistoryClient } from "../session/history/history-client";
import type { Layer } from "../session/layers/layer";
import { type CommandContext, report } from "./context";
import type { CommonOptions } from "./options";

const PAGE_SIZE = 1000;

export interface ExecutionsFlags extends CommonOptions, Omit<ExecutionQuery, "type"> {
  location?: string;
  type?: "pipeline" | "workflow";
  limit: number;
  show?: string;
  log?: boolean;
  samples?: string;
  mode?: "first" | "last" | "random";
  profile?: string;
  compare?: string | true;
  delete?: string;
  deleteOlderThan?: string;
  dryRun?: boolean;
  ddl?: boolean;
  createIndex?: boolean;
}

/** Does what the flags of `executions` ask for. */
export class ExecutionsActions {
  constructor(
    private readonly context: CommandContext,
    private readonly client: HistoryClient,
    private readonly query: ExecutionQuery,
    private readonly options: ExecutionsFlags,
  ) {}

  private get signal(): AbortSignal {
    return this.context.terminal.signal;
  }

  async run(): Promise<void> {
    const { client, options, signal } = this;
    if (options.show !== undefined) return this.show(options.show);
    if ((options.delete ?? options.deleteOlderThan) !== undefined) return this.delete();
    if (options.ddl) return this.printText(await client.ask("ddl", {}, signal));
    if (options.createIndex) return this.printText(await client.ask("createIndex", {}, signal));
    return this.list();
  }

  private async list(): Promise<void> {
    const { client, options, signal } = this;
    const { location, locations } = await client.ask("choice", {}, signal);
    const items: ListedExecution[] = [];
    const faults = new Set<string>();
    let cursor: string | undefined;
    do {
      const query = { ...this.query, limit: Math.min(PAGE_SIZE, options.limit - items.length) };
      const page = await client.ask("list", { query, cursor }, signal);
      items.push(...page.items);
      for (const fault of page.faults) faults.add(fault);
      cursor = page.next;
    } while (cursor && items.length < options.limit);
    const others = locations.filter((name) => name !== location);
    await this.printRuns(items, [
      ...faults,
      `${countLabel(items.length, "execution")} in the location "${location}"${cursor ? "; --limit shows older ones" : ""}.`,
      ...(items.length === 0 && others.length > 0
        ? [`--location chooses another: ${others.join(", ")}.`]
        : []),
    ]);
  }

  private async show(choice: string): Promise<void> {
    const { client, context, options, signal } = this;
    const query = { ...this.query, limit: 1 };
    const [run] =
      choice === "last"
        ? (await client.ask("list", { query }, signal)).items
        : [await client.ask("get", { id: choice }, signal)];
    if (!run) throw new InspectorError("No execution fits.");
    const execution = new Execution(client, run);
    const { samples, profile, compare, mode, format } = options;
    if (options.log) return this.printText(await execution.log());
    if (samples !== undefined)
      return void (await report(context, execution.samples(samples, { mode }), format, oneSample));
    if (profile !== undefined) {
      const isFigures = ({ info }: Layer): boolean => / · profile( \(\d+\))?$/.test(info.title ?? "");
      return void (await report(context, execution.profile(profile), format, (layers) =>
        layers.filter(isFigures),
      ));
    }
    if (compare !== undefined) {
      const compared = await execution.compare(compare === true ? undefined : compare);
      return this.print(compared.transforms, comparisonBundle(compared, client.timeZone));
    }
    const detail = await client.ask("detail", { id: run.id }, signal);
    return this.print(detail.steps, detailBundle(detail, client.timeZone));
  }

  private async delete(): Promise<void> {
    const { client, signal } = this;
    const { delete: id, deleteOlderThan: before = "", dryRun, allProjects } = this.options;
    const runs =
      id === undefined
        ? await client.ask("deleteBefore", { before, dryRun, allProjects }, signal)
        : [await client.ask("get", { id }, signal)];
    if (id !== undefined && !dryRun) await client.ask("delete", { id }, signal);
    const { location } = await client.ask("choice", {}, signal);
    const what = `${countLabel(runs.length, "execution")} from the location "${location}", with all that they started`;
    await this.printRuns(runs, [
      dryRun ? `This would delete ${what}. Nothing was deleted.` : `Deleted ${what}.`,
    ]);
  }

  private async printRuns(runs: readonly ListedExecution[], status: readonly string[]): Promise<void> {
    if (runs.length > 0) await this.print(runs, runsBundle(runs, this.client.timeZone));
    this.context.terminal.status(status.flatMap((text) => text.split("\n")).map(printable));
  }

  private print(objects: readonly object[], bundle: MimeBundle): Promise<void> {
    return this.context.terminal.printList(objects, bundle, this.options.format);
  }

  /** Line breaks and tabs stay, and other control characters cannot reach the terminal. */
  private printText(text: string): Promise<void> {
    const lines = text
      .trimEnd()
      .split(/\r?\n/)
      .map((line) => line.split("\t").map(printable).join("\t"));
    return this.context.terminal.deliver(lines);
  }
}

/** The copies of a transform print as one stream; different samples do not. */
function oneSample(layers: Layer[]): Layer[] {
  const titles = new Set(layers.map(({ info }) => info.title?.replace(/ \(copy \d+\)| \(\d+\)$/g, "")));
  if (titles.size === 1) return layers;
  throw new UsageError(
    `There are several samples: ${[...titles].join(", ")}. Choose with --mode, or --show one pipeline.`,
  );
}
