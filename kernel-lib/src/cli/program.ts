import { Command, CommanderError } from "commander";
import { InspectorError, messageOf, UsageError } from "../errors";
import { printable } from "../protocol/plain-text";
import { Cancelled } from "../session/calls";
import type { HostSession } from "../session/host";
import { RunError } from "../session/runs/result";
import { packageVersion } from "../system/package-version";
import { addCacheCommands } from "./cache-commands";
import { addCheckCommand } from "./check-command";
import { addDiffCommands } from "./diff-commands";
import { addExecutionsCommands } from "./executions-commands";
import { addHopCommands } from "./hop-commands";
import { addInstallCommands } from "./install-command";
import { addLineageCommands } from "./lineage-commands";
import type { CommonOptions } from "./options";
import { addPipelineCommands } from "./pipeline-commands";
import { addProfileCommands } from "./profile-commands";
import { addRehearseCommand } from "./rehearse-command";
import { addSqlCommand } from "./sql-command";
import { Terminal } from "./terminal";
import { addTestCommand } from "./test-command";
import { addUsesCommand } from "./uses-command";

const [SUCCESS, FAILURE, WRONG_USAGE] = [0, 1, 2];

/** Gives the exit code. */
export async function runCommandLine(session: HostSession, argv: readonly string[]): Promise<number> {
  const terminal = new Terminal(async () => (await session.workspace()).folder);
  const context = { session, terminal, inspector: session.inspector };
  session.onCall((call) => call.onProgress((text) => terminal.progress(text)));
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      session.cancelCalls();
      terminal.stop(new Cancelled());
    });
  }

  const program = new Command("hop-inspector")
    .description("Look inside Apache Hop pipelines. Rows go to standard output, status to standard error.")
    .version(packageVersion())
    // What follows --param may be a password, even when it is written wrongly.
    .configureOutput({
      outputError: (text, write) => write(text.replace(/(--param \S+' argument )'.*' (?=is invalid)/, "$1")),
    })
    .exitOverride()
    .hook("preAction", (_, command) => {
      const { where, output } = command.opts<CommonOptions>();
      const file = command.args.find((word) => /\.hpl$/i.test(word));
      terminal.wish = { where, output, file };
    });
  addCheckCommand(program, context);
  addUsesCommand(program, context);
  addTestCommand(program, context);
  addPipelineCommands(program, context);
  addRehearseCommand(program, context);
  addProfileCommands(program, context);
  addSqlCommand(program, context);
  addLineageCommands(program, context);
  addDiffCommands(program, context);
  addCacheCommands(program, context);
  addExecutionsCommands(program, context);
  addHopCommands(program, context);
  addInstallCommands(program, context);

  try {
    await program.parseAsync(argv, { from: "user" });
    return SUCCESS;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? SUCCESS : WRONG_USAGE;
    const isTold = error instanceof RunError && error.result.status.error === undefined;
    const message =
      error instanceof InspectorError ? error.message : ((error as Error).stack ?? messageOf(error));
    if (!isTold) terminal.status(`error: ${message}`.split("\n").map(printable));
    return error instanceof UsageError ? WRONG_USAGE : FAILURE;
  } finally {
    await session.close();
  }
}
