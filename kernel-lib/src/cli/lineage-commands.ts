import type { Command } from "commander";
import { InspectorError, UsageError } from "../errors";
import { countLabel, freshnessLabel } from "../protocol/labels";
import { accountText, statusLines } from "../protocol/plain-text";
import { explainIn, lostIn, traceIn } from "../session/analyses/lineage";
import type { LostOptions } from "../session/analyses/lineage-options";
import { namesCaches } from "../session/layers/given-layers";
import { type CommandContext, load } from "./context";
import {
  assignmentArgument,
  collect,
  type CommonOptions,
  numberArgument,
  recordOptions,
  withCommonOptions,
  withCrsOption,
} from "./options";

interface LostFlags extends CommonOptions {
  from: string;
  to?: string;
  key: string[];
  target?: string;
  targetKey?: string[];
  multiplied?: boolean;
  check?: boolean;
}

interface TraceFlags extends CommonOptions {
  at?: string;
  to?: string;
}

export function addLineageCommands(program: Command, context: CommandContext): void {
  const { terminal, session } = context;
  const command = (usage: string, description: string): Command =>
    withCrsOption(withCommonOptions(program.command(usage).description(description))).option(
      "--timeout <seconds>",
      "stop the recording after this time",
      numberArgument,
    );

  command(
    "lost <file>",
    "Print the rows that go missing between two transforms, with where and why. Writers are held.",
  )
    .requiredOption("--from <transform>", "whose rows are followed")
    .option("--to <transform>", "where they should arrive; with --target, the transform that fills it")
    .requiredOption("--key <field>", "what identifies a row; repeat it for more", collect)
    .option("--target <source>", "the real target: a data file, or the id of a cache")
    .option("--target-key <field>", "the target's key, if it has other names; repeat it for more", collect)
    .option("--multiplied", "print the rows that arrive more than once instead")
    .option("--check", "exit with 1 if a row is lost or cannot be followed")
    .action(async (file: string, flags: LostFlags) => {
      const { from, to, key, target, targetKey } = flags;
      if (!to && !target) throw new UsageError("lost needs --to, --target, or both.");
      if (targetKey && !target) throw new UsageError("--target-key needs --target.");
      session.warmUp();
      const pipeline = await load(context, file, flags);
      const end = target
        ? { to: targetOf(context, target), via: to, toKey: targetKey }
        : { to: to as string };
      const result = await lostIn(session, pipeline, { ...recordOptions(flags), from, key, ...end });
      const layer = flags.multiplied ? result.multiplied : result.lost;
      await terminal.printRows(layer ? [layer] : [], flags.format);
      terminal.status(statusLines(result.status));
      const { lost, unfollowed } = result.counts;
      if (flags.check && lost > 0)
        throw new InspectorError(`${countLabel(lost)} ${lost === 1 ? "is" : "are"} lost.`);
      if (flags.check && unfollowed > 0)
        throw new InspectorError(`${countLabel(unfollowed)} could not be checked.`);
      const { freshness } = result.lost.info;
      if (flags.check && freshness?.state === "stale")
        throw new InspectorError(`The rows are ${freshnessLabel(freshness)}.`);
    });

  command("trace <file>", "Print a row at every step. Writers are held.")
    .argument("<field=value...>", "which row, as in id=293", addTest)
    .option("--at <transform>", "whose output has the row (default: the first that does)")
    .option("--to <transform>", "run nothing beyond this")
    .action(async (file: string, tests: Record<string, string>[], flags: TraceFlags) => {
      session.warmUp();
      const options = { ...recordOptions(flags), at: flags.at, to: flags.to };
      const result = await traceIn(session, await load(context, file, flags), tests, options);
      await terminal.printRows(result.layers.slice(0, 1), flags.format);
      terminal.status(statusLines(result.status));
    });

  command(
    "explain <file> <transform> <field>",
    "Print the source rows of a value, and how it was made. Writers are held.",
  )
    .argument("[key=value...]", "which row, as in canton=SO", addTest)
    .action(
      async (
        file: string,
        transform: string,
        field: string,
        tests: Record<string, string>[] = [],
        flags: CommonOptions,
      ) => {
        session.warmUp();
        const options = { ...recordOptions(flags), field, where: tests.length > 0 ? tests : undefined };
        const result = await explainIn(session, await load(context, file, flags), transform, options);
        await terminal.printSeveral(result.sources, flags.format);
        terminal.status([...statusLines(result.status), "", ...result.lines.map(accountText)]);
      },
    );
}

function targetOf({ inspector }: CommandContext, given: string): LostOptions["to"] {
  if (!namesCaches(given)) return inspector.record(given);
  return inspector.caches().then((caches) => caches.get(given).view());
}

function addTest(text: string, earlier: Record<string, string>[] = []): Record<string, string>[] {
  return [...earlier, assignmentArgument(text, "FIELD=VALUE")];
}
