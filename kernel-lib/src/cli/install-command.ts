import { type Command, Option } from "commander";
import { InspectorError } from "../errors";
import { dataFolderOf, type JupyterChoice, searchedFolders } from "../kernel/jupyter-folders";
import { register, registeredIn, unregister } from "../kernel/registration";
import type { CommandContext } from "./context";

function withJupyterOptions(command: Command): Command {
  return command
    .addOption(new Option("--user", "for this user, in every Jupyter").conflicts(["sysPrefix", "prefix"]))
    .addOption(new Option("--sys-prefix", "in the Python environment of that Jupyter").conflicts("prefix"))
    .option("--prefix <dir>", "in DIR/share/jupyter, without asking Jupyter")
    .option("--jupyter <program>", "the Jupyter to ask for its folders", "jupyter");
}

export function addInstallCommands(program: Command, { terminal }: CommandContext): void {
  withJupyterOptions(
    program
      .command("install")
      .description("Register the kernel and the extension with Jupyter, by default where it looks first."),
  ).action(async (choice: JupyterChoice) => {
    const folder = await dataFolderOf(choice);
    const searched = choice.prefix === undefined ? await searchedFolders(choice.jupyter) : [];
    const { written, kept } = register(folder);
    const hiding = searched.slice(0, Math.max(0, searched.indexOf(folder))).flatMap(registeredIn);
    await terminal.printLines([
      ...written.map((path) => `Installed ${path}`),
      ...kept.map((path) => `Kept ${path}, which pip installed. Keep it at this package's version.`),
      ...hiding.map((path) => `This Jupyter prefers another copy: ${path}`),
      'Reload Jupyter in the browser, and choose the kernel "Hop Inspector".',
    ]);
  });

  withJupyterOptions(
    program.command("uninstall").description("Remove what install registered. Caches stay."),
  ).action(async (choice: JupyterChoice) => {
    const folder = await dataFolderOf(choice);
    const removed = unregister(folder);
    const searched = choice.prefix === undefined ? await searchedFolders(choice.jupyter) : [];
    const left = searched.flatMap(registeredIn).map((path) => `Still installed: ${path}`);
    if (removed.length === 0)
      throw new InspectorError([`install has registered nothing in ${folder}.`, ...left].join("\n"));
    await terminal.printLines([...removed.map((path) => `Removed ${path}`), ...left]);
  });
}
