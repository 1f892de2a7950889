import type { Command } from "commander";
import { InspectorError } from "../errors";
import { dataFormatOf } from "../pipeline/data-file";
import { statusLines } from "../protocol/plain-text";
import { diffIn } from "../session/analyses/diff";
import type { DiffSide } from "../session/analyses/diff-files";
import type { Diff } from "../session/analyses/diff-result";
import { type CommandContext, load, wholeStream } from "./context";
import { collect, type CommonOptions, numberArgument, withCommonOptions, withDataOptions } from "./options";

interface DiffOptions extends CommonOptions {
  key?: string[];
  ignore?: string[];
  tolerance?: number;
  check?: boolean;
}

export function addDiffCommands(program: Command, context: CommandContext): void {
  const { terminal, session } = context;

  withDataOptions(
    withCommonOptions(
      program
        .command("diff <before> <after> [transform]")
        .description("Print the rows that differ between two data files, caches, generations or pipelines."),
    ),
  )
    .option("--key <field>", "what identifies a row; repeat it for more (default: the whole row)", collect)
    .option("--ignore <field>", "a field to leave out; repeat it for more", collect)
    .option("--tolerance <distance>", "how far vertices may move, in the geometry's units", numberArgument)
    .option("--timeout <seconds>", "stop a recording after this time", numberArgument)
    .option("--check", "exit with 1 if anything differs, or a side is partial or stale")
    .action(async (before: string, after: string, transform: string | undefined, options: DiffOptions) => {
      const { key, ignore, tolerance } = options;
      const sides: DiffSide[] = [];
      for (const given of [before, after])
        sides.push(
          await (dataFormatOf(given)
            ? load(context, given, options)
            : wholeStream(context, given, transform, options)),
        );
      const result = await diffIn(session, sides[0], sides[1], { key, ignore, tolerance });
      await printDiff(context, result, options);
      terminal.status(statusLines(result.status));
      if (options.check && !result.isSame) throw new InspectorError("They differ.");
      if (options.check && result.unpaired.before.length + result.unpaired.after.length > 0)
        throw new InspectorError("They differ: a stream is on one side only.");
      if (options.check && !result.isWhole)
        throw new InspectorError("Only part of the rows could be compared.");
      if (options.check && result.isStale) throw new InspectorError("A side is stale. Record it again.");
    });
}

export async function printDiff(
  { terminal }: CommandContext,
  result: Diff,
  { format, output }: CommonOptions,
): Promise<void> {
  const layers = result.streams.flatMap(({ removed, added, changed }) =>
    [removed, added, changed ?? []].flat(),
  );
  const filled = layers.filter(({ rowCount }) => rowCount > 0);
  // A file is written even if nothing differs, so that no earlier one passes for the result.
  if (output) await terminal.printRows(filled.length > 0 ? filled : layers.slice(0, 1), format);
  else for (const layer of filled) await terminal.printRows([layer], format);
}
