import type { Command } from "commander";
import { InspectorError, orFault, UsageError } from "../errors";
import { printable, statusLines } from "../protocol/plain-text";
import type { MimeBundle } from "../protocol/result";
import { outcomeLine } from "../protocol/workflow";
import { Diff } from "../session/analyses/diff-result";
import { blocksBundle } from "../session/display";
import type { Rehearsal } from "../session/rehearsals/rehearsal";
import { rehearseIn } from "../session/rehearsals/rehearse";
import { resultAnyway, RunError } from "../session/runs/result";
import { type CommandContext, loadEither } from "./context";
import { printDiff } from "./diff-commands";
import {
  type CommonOptions,
  numberArgument,
  recordOptions,
  withCommonOptions,
  withCrsOption,
} from "./options";

interface RehearseOptions extends CommonOptions {
  show?: string;
  rejected?: boolean;
}

export function addRehearseCommand(program: Command, context: CommandContext): void {
  const { terminal, session } = context;
  const command = program
    .command("rehearse <file>")
    .description(
      "Run a pipeline or workflow on private copies, and print what each table and file would get.",
    );
  withCrsOption(withCommonOptions(command))
    .option("--show <target>", "print the rows that would change in this table or file")
    .option("--rejected", "print the rows that a database rejects, with the cause")
    .option("--timeout <seconds>", "stop after this time", numberArgument)
    .action(async (file: string, options: RehearseOptions) => {
      const { engine, show, rejected, format } = options;
      if (engine === "hop") throw new UsageError("A real Hop cannot rehearse. Leave out --engine hop.");
      const call = rehearseIn(session, await loadEither(context, file, options), {
        ...recordOptions(options),
        engine,
      });
      const trial = await resultAnyway(call);
      const { status } = trial;
      const isDone = status.ending === "completed";
      // A file cannot say that its run went wrong.
      const isPrinted = isDone || (status.ending === "failed" && !options.output);
      const changes = isPrinted && show !== undefined ? orFault(() => trial.changes(show)) : undefined;
      if (changes instanceof Diff) await printDiff(context, changes, options);
      for (const layer of isPrinted && rejected ? trial.rejected : [])
        await terminal.printRows([layer], format);
      if (isPrinted && show === undefined && !rejected)
        await terminal.printList(trial.targets, tableOf(trial), format);
      terminal.status([...(trial.actions ?? []).map(outcomeLine).map(printable), ...statusLines(status)]);
      if (!isDone) throw new RunError(trial);
      if (changes instanceof InspectorError) throw changes;
    });
}

function tableOf({ targets }: Rehearsal): MimeBundle {
  const counts = ["inserted", "updated", "deleted"] as const;
  const rows = targets.map((change) => [change.target, ...counts.map((what) => String(change[what]))]);
  return blocksBundle([{ header: ["target", ...counts], rows, alignsRight: [false, true, true, true] }]);
}
