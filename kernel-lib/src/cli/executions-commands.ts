import { type Command, Option } from "commander";
import { InspectorError, UsageError } from "../errors";
import {
  EXECUTION_STATUSES,
  type ExecutionQuery,
  type ExecutionStatus,
  type ListedExecution,
} from "../protocol/executions";
import { countLabel } from "../protocol/labels";
import { printable } from "../protocol/plain-text";
import type { MimeBundle } from "../protocol/result";
import { Execution } from "../session/history/execution";
import { comparisonBundle, detailBundle, runsBundle } from "../session/history/execution-display";
import { historyRequest } from "../session/history/executions";
import type { HistoryClient } from "../session/history/history-client";
import type { Layer } from "../session/layers/layer";
import {
  type CommandContext,
  type CommonOptions,
  numberArgument,
  report,
  withCommonOptions,
} from "./context";

const PAGE_SIZE = 1000;

interface Options extends CommonOptions {
  location?: string;
  name?: string;
  status?: ExecutionStatus;
  type?: "pipeline" | "workflow";
  since?: string;
  before?: string;
  topLevel?: boolean;
  allProjects?: boolean;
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

/** Each of these excludes the others. */
const ACTIONS = ["show", "delete", "deleteOlderThan", "ddl", "createIndex"];
const VIEWS = ["log", "samples", "profile", "compare"] as const;
const FILTERS = ["name", "status", "type", "since", "before", "topLevel"];

export function addExecutionsCommands(program: Command, context: CommandContext): void {
  const command = withCommonOptions(
    program
      .command("executions [file]")
      .description("List the recorded runs of the project, or of one pipeline."),
  );
  const add = (flags: string, description: string, rivals: readonly string[] = []): Option => {
    const option = new Option(flags, description);
    command.addOption(option.conflicts(rivals.filter((name) => name !== option.attributeName())));
    return option;
  };
  add("--location <name>", 'a location of the project, or "embedded" (default: where run records)');
  add("--name <text>", "a part of the name");
  add("--status <status>", "how it ended").choices(EXECUTION_STATUSES);
  add("--type <type>", "what ran").choices(["pipeline", "workflow"]);
  add("--since <time>", "started at or after a time such as 2026-03-31, or within an age such as 12h or 7d");
  add("--before <time>", "started before such a time");
  add("--top-level", "leave out what another execution started");
  add("--all-projects", "also the runs that carry another project's id");
  command.option("--limit <count>", "the most executions to list", numberArgument, 50);
  add(
    "--show <id>",
    'print the metrics of an execution; "last" is the latest that fits the filters',
    ACTIONS,
  );
  add("--log", "with --show: print its log", VIEWS);
  add("--samples <transform>", "with --show: print that transform's sampled rows", VIEWS);
  add("--mode <mode>", "with --samples: which sample, if there are several").choices([
    "first",
    "last",
    "random",
  ]);
  add("--profile <transform>", "with --show: print that transform's profile", VIEWS);
  add(
    "--compare [id]",
    "with --show: print the row counts beside another run's (default: the one before)",
    VIEWS,
  );
  add("--delete <id>", "delete an execution with all that it started", [...ACTIONS, ...FILTERS]);
  add("--delete-older-than <age>", "delete the runs from before an age such as 30d, or a time", [
    ...ACTIONS,
    ...FILTERS,
  ]);
  add("--dry-run", "print what would be deleted, and delete nothing");
  add("--ddl", "print the statements that create a database location's table", ACTIONS);
  add("--create-index", "create or extend the index of an Elastic or OpenSearch location", ACTIONS);

  command.action(async (file: string | undefined, options: Options) => {
    checkCombination(file, options);
    const { location, runConfig, project, environment, param: parameters, type } = options;
    const { name, status, since, before, topLevel, allProjects } = options;
    const { client, query } = await historyRequest(context.session, file, {
      ...{ location, runConfig, project, environment, parameters },
      ...{ name, status, since, before, topLevel, allProjects },
      type: type && (type === "pipeline" ? "Pipeline" : "Workflow"),
    });
    await new ExecutionsCommand(context, client, query, options).run();
  });
}

function checkCombination(file: string | undefined, options: Options): void {
  const view = VIEWS.find((name) => options[name] !== undefined);
  if (view && options.show === undefined) throw new UsageError(`--${view} needs --show ID, or --show last.`);
  if (options.mode && options.samples === undefined) throw new UsageError("--mode needs --samples.");
  if (options.dryRun && (options.delete ?? options.deleteOlderThan) === undefined)
    throw new UsageError("--dry-run needs --delete or --delete-older-than.");
  if (file !== undefined && options.deleteOlderThan !== undefined)
    throw new UsageError("--delete-older-than covers a whole project, so it takes --project and no file.");
  if (!Number.isInteger(options.limit) || options.limit < 1)
    throw new UsageError("--limit is a whole number from 1.");
}

class ExecutionsCommand {
  constructor(
    private readonly context: CommandContext,
    private readonly client: HistoryClient,
    private readonly query: ExecutionQuery,
    private readonly options: Options,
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
    const lines =
      this.options.format === "jsonl"
        ? objects.map((object) => JSON.stringify(object))
        : [bundle["text/plain"]];
    return this.context.terminal.print(lines.map((line) => `${String(line)}\n`).join(""));
  }

  /** Line breaks and tabs stay, and other control characters cannot reach the terminal. */
  private printText(text: string): Promise<void> {
    const lines = text
      .trimEnd()
      .split(/\r?\n/)
      .map((line) => line.split("\t").map(printable).join("\t"));
    return this.context.terminal.print(`${lines.join("\n")}\n`);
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
