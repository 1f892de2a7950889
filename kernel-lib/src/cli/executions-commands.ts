import type { Command } from "commander";
import type { CommandContext } from "./context";

export const addExecutionsCommands: (program: Command, context: CommandContext) => void = () => {};
