import type { Command } from "commander";
import type { CommandContext } from "./context";

export const addLineageCommands: (program: Command, context: CommandContext) => void = () => {};
