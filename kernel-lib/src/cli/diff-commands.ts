import type { Command } from "commander";
import type { CommandContext } from "./context";

export const addDiffCommands: (program: Command, context: CommandContext) => void = () => {};
