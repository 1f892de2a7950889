import type { Command } from "commander";
import type { CommandContext } from "./context";

export const addProfileCommands: (program: Command, context: CommandContext) => void = () => {};
