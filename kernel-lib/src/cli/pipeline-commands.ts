import { type Command, Option } from "commander";
import { UsageError } from "../errors";
import { dataFormatOf } from "../pipeline/data-file";
import type { HistoryOptions } from "../protocol/data-profile";
import { countLabel } from "../protocol/labels";
import { printable } from "../protocol/plain-text";
import type { Layer } from "../session/layers/layer";
import {
  collect,
  type CommandContext,
  type CommonOptions,
  engineOptions,
  load,
  numberArgument,
  report,
  withCommonOptions,
  withDataOptions,
} from "./context";

interface TimedOptions extends CommonOptions {
  timeout?: number;
  write?: string[];
}

interface CaptureOptions extends TimedOptions {
  target?: string;
  error?: boolean;
  input?: string;
  mode?: "first" | "last" | "random";
  size?: number;
  seed?: number;
  all?: boolean;
}

interface ReplayOptions extends TimedOptions {
  from?: string;
  to?: string;
  show?: string;
  cache?: string[];
  plan?: boolean;
}

const WRITE_HELP = "a writer that really writes; repeat it for more";

/** The commands that run a pipeline or a part of it. */
export function addPipelineCommands(program: Command, context: CommandContext): void {
  const { inspector, terminal, session } = context;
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
      new Option("--all", "record the whole stream as a cache, and print it").conflicts([
        "mode",
        "size",
        "seed",
      ]),
    )
    .option("--write <transform>", WRITE_HELP, collect)
    .action(async (file: string, named: string | undefined, options: CaptureOptions) => {
      const { target, error, input, mode, size, seed, timeout, write, crs } = options;
      session.warmUp();
      const pipeline = await load(context, file, options);
      const transform = named ?? (dataFormatOf(file) && pipeline.transforms[0]);
      if (transform === undefined)
        throw new UsageError(`Name one of the transforms: ${pipeline.transforms.join(", ")}.`);
      const stream = { transform, target, error, input };
      const settings = { timeout, write, crs, ...engineOptions(options) };
      const call = options.all
        ? inspector.record(pipeline, stream, settings)
        : inspector.inspect(pipeline, stream, { mode, size, seed, ...settings });
      await report(context, call, options.format, (layers) => layers);
    });

  withDataOptions(
    command(
      "record <file> [transforms...]",
      "Record complete caches; of every stream if none is named. Writers are held.",
    ),
  )
    .option("--write <transform>", WRITE_HELP, collect)
    .action(async (file: string, transforms: string[], { timeout, write, ...options }: TimedOptions) => {
      session.runner.start();
      const call = inspector.record(
        await load(context, file, options),
        transforms.length > 0 ? transforms : undefined,
        { timeout, write, crs: options.crs, ...engineOptions(options) },
      );
      await report(context, call, options.format, () => []);
    });

  command("replay <file>", "Run a section from caches. Writers are held.")
    .option("--from <transform>", "run this and what follows")
    .option("--to <transform>", "run this and what it needs")
    .option("--show <transform>", "print every MAIN row of this transform")
    .option("--write <transform>", WRITE_HELP, collect)
    .option(
      "--cache <id>",
      "replay this cache as recorded, even if its source has changed; repeat it for more",
      collect,
    )
    .option("--crs <code>", "the EPSG code of geometry that has none")
    .option("--plan", "print the plan and run nothing")
    .action(
      async (file: string, { from, to, show, write, cache, plan, timeout, ...options }: ReplayOptions) => {
        if (!from && !to) throw new UsageError("A replay needs --from, --to, or both.");
        session.warmUp();
        const settings = { from, to, write, caches: cache, planOnly: plan, timeout, crs: options.crs };
        const call = inspector.replayAlso(
          await load(context, file, options),
          { ...settings, ...engineOptions(options) },
          show ? [{ transform: show }] : [],
        );
        const isShown = ({ stream }: Layer): boolean =>
          stream.kind === "MAIN" && stream.transform.toLowerCase() === show?.toLowerCase();
        await report(context, call, options.format, (layers) => layers.filter(isShown));
      },
    );

  command("run <file>", "Run the whole pipeline. Its writers really write.")
    .option("--profile <name>", "the project's execution data profile that says which rows are kept")
    .option("--location <name>", "the project's execution information location that gets the record")
    .action(
      async (
        file: string,
        { timeout, engine, runConfig, profile, location, ...options }: TimedOptions & HistoryOptions,
      ) => {
        session.runner.start();
        const call = inspector.run(await load(context, file, { ...options, engine }), {
          timeout,
          engine,
          runConfig,
          profile,
          location,
        });
        const { hops } = await report(context, call, options.format, () => []);
        terminal.status(hops.map(({ from, to, rows }) => printable(`${from} → ${to}: ${countLabel(rows)}`)));
      },
    );
}
