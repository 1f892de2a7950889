import type { Command } from "commander";
import { toMimeBundle } from "../session/display";
import { usesIn } from "../session/uses/uses";
import { type CommandContext, sourceOptions } from "./context";
import { type CommonOptions, withLoadOptions } from "./options";

export function addUsesCommand(program: Command, { session, terminal }: CommandContext): void {
  withLoadOptions(
    program
      .command("uses <field> [path]")
      .description("Show where a field, or a TABLE.COLUMN, goes in a project. Nothing runs or connects."),
  ).action(async (field: string, path: string | undefined, options: CommonOptions) => {
    const uses = await usesIn(session, field, path, sourceOptions(options));
    await terminal.printList(uses, await uses[toMimeBundle](), options.format);
  });
}
