import { type Command, Option } from "commander";
import { UsageError } from "../errors";
import { dataFormatOf } from "../pipeline/data-file";
import type { HistoryOptions } from "../protocol/data-profile";
import { countLabel } from "../protocol/labels";
import { printable } from "../protocol/plain-text";
import type { Layer } from "../session/layers/layer";
import type { InspectOptions } from "../session/runs/options";
import {
  ALL_LAYERS,
  type CommandContext,
  load,
  loadEither,
  NO_LAYERS,
  noTransformNamed,
  report,
} from "./context";
import {
  collect,
  type CommonOptions,
  numberArgument,
  recordOptions,
  withCommonOptions,
  withCrsOption,
  withDataOptions,
} from "./options";

interface WritingOptions extends CommonOptions {
  write?: string[];
}

interface CaptureOptions extends WritingOptions, Pick<InspectOptions, "mode" | "size" | "seed" | "sources"> {
  target?: string;
  error?: boolean;
  input?: string;

  all?: boolean;
}

interface ReplayOptions extends WritingOptions {
  from?: string;
  to?: string;
  show?: string;
  cache?: string[];
  plan?: boolean;
}

const WRITE_HELP = "a writer that really writes; repeat it for more";

/** The commands that run a pipeline or a part of it. */
export function addPipelineCommands(program: Command, context: CommandContext): void {
  const command = (usage: string, description: string): Command =>
    withCommonOptions(program.command(usage).description(description)).option(
      "--timeout <seconds>",
      "stop after this time; 0 is never (default: 60 for a sample, otherwise never)",
      numberArgument,
    );

  withDataOptions(
    command(
      "capture <file> [transform]",
      "Print a sample of one stream or of a data file, or all of it. Writers are held.",
    ),
  )
    .addOption(new Option("--target <peer>", "the rows sent to this target").conflicts(["error", "input"]))
    .addOption(new Option("--error", "the rows on the error hop").conflicts("input"))
    .option("--input <peer>", "the rows that come from this transform")
    .addOption(
      new Option("--mode <mode>", "which rows (default: first)").choices(["first", "last", "random"]),
    )
    .option("--size <rows>", "how many rows (default: 1000)", numberArgument)
    .option("--seed <number>", "for --mode random", numberArgument)
    .addOption(
      new Option(
        "--sources <which>",
        "ask databases and services, or take their recordings (default: live)",
      ).choices(["live", "recorded"]),
    )
    .addOption(
      new Option("--all", "record the whole stream as a cache, and print it").conflicts([
        "mode",
        "size",
        "seed",
        "sources",
      ]),
    )
    .option("--write <transform>", WRITE_HELP, collect)
    .action(capture.bind(null, context));

  withDataOptions(
    command(
      "record <file> [transforms...]",
      "Record complete caches; of every stream if none is named. Writers are held.",
    ),
  )
    .option("--write <transform>", WRITE_HELP, collect)
    .action(record.bind(null, context));

  withCrsOption(command("replay <file>", "Run a section from caches. Writers are held."))
    .option("--from <transform>", "run this and what follows")
    .option("--to <transform>", "run this and what it needs")
    .option("--show <transform>", "print every MAIN row of this transform")
    .option("--write <transform>", WRITE_HELP, collect)
    .option(
      "--cache <id>",
      "replay this cache as recorded, even if its source has changed; repeat it for more",
      collect,
    )

    .option("--plan", "print the plan and run nothing")
    .action(replay.bind(null, context));

  command("run <file>", "Run a whole pipeline or workflow. Its writers really write.")
    .option("--profile <name>", "the project's execution data profile that says which rows are kept")
    .option("--location <name>", "the project's execution information location that gets the record")
    .action(run.bind(null, context));
}

function refuseRowOptions({ where, output }: CommonOptions, command: string): void {
  if (where ?? output)
    throw new UsageError(
      `${command} prints no rows, so it takes no ${where ? "--where" : "--output"}. Use capture with --all.`,
    );
}

async function capture(
  context: CommandContext,
  file: string,
  named: string | undefined,
  options: CaptureOptions,
): Promise<void> {
  const { inspector, session } = context;
  const { target, error, input, mode, size, seed, sources, write } = options;
  session.warmUp();
  const pipeline = await load(context, file, options);
  const transform = named ?? (dataFormatOf(file) && pipeline.transforms[0]);
  if (transform === undefined) throw noTransformNamed(pipeline);
  const stream = { transform, target, error, input };
  const settings = { write, ...recordOptions(options) };
  const call = options.all
    ? inspector.record(pipeline, stream, settings)
    : inspector.inspect(pipeline, stream, { mode, size, seed, sources, where: options.where, ...settings });
  await report(context, call, options.format, ALL_LAYERS);
}

async function record(
  context: CommandContext,
  file: string,
  transforms: string[],
  options: WritingOptions,
): Promise<void> {
  refuseRowOptions(options, "record");
  context.session.runner.start();
  const pipeline = await load(context, file, options);
  const streams = transforms.length > 0 ? transforms : undefined;
  const call = context.inspector.record(pipeline, streams, {
    write: options.write,
    ...recordOptions(options),
  });
  await report(context, call, options.format, NO_LAYERS);
}

async function replay(context: CommandContext, file: string, options: ReplayOptions): Promise<void> {
  const { from, to, show, write, cache: caches, plan: planOnly } = options;
  if (!from && !to) throw new UsageError("A replay needs --from, --to, or both.");
  if (!show) refuseRowOptions(options, "replay without --show");
  context.session.warmUp();
  const call = context.inspector.replayAlso(
    await load(context, file, options),
    { from, to, write, caches, planOnly, ...recordOptions(options) },
    show ? [{ transform: show }] : [],
  );
  const isShown = ({ stream }: Layer): boolean =>
    stream.kind === "MAIN" && stream.transform.toLowerCase() === show?.toLowerCase();
  await report(context, call, options.format, (layers) => layers.filter(isShown));
}

async function run(
  context: CommandContext,
  file: string,
  options: CommonOptions & HistoryOptions,
): Promise<void> {
  const { inspector, session, terminal } = context;
  const { timeout, engine, runConfig, profile, location } = options;
  refuseRowOptions(options, "run");
  session.runner.start();
  const call = inspector.run(await loadEither(context, file, options), {
    timeout,
    engine,
    runConfig,
    profile,
    location,
  });
  const { hops } = await report(context, call, options.format, NO_LAYERS);
  terminal.status(hops.map(({ from, to, rows }) => printable(`${from} → ${to}: ${countLabel(rows)}`)));
}
