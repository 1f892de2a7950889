import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { InspectorError } from "../errors";
import { countLabel } from "../protocol/labels";
import { printable } from "../protocol/plain-text";
import { toMimeBundle } from "../session/display";
import { cacheActions } from "../session/runs/cache-list";
import { ArchiveFolder } from "../sharing/archive-folder";
import { defaultFolderName, openArchive } from "../sharing/open-archive";
import { ALL_LAYERS, type CommandContext, load, report } from "./context";
import { collect, type CommonOptions, withCommonOptions } from "./options";

interface CachesOptions extends CommonOptions {
  show?: string;
  pin?: string[];
  unpin?: string[];
  delete?: string[];
}

/** The commands that keep and pass on caches. */
export function addCacheCommands(program: Command, context: CommandContext): void {
  const { inspector, terminal } = context;

  withCommonOptions(
    program.command("caches [file]").description("List the caches, or those of one pipeline."),
  )
    .option("--show <id>", "print a cache's rows")
    .option("--pin <id>", "protect a cache from eviction and deletion", collect)
    .option("--unpin <id>", "end that protection", collect)
    .option("--delete <id>", "delete a cache that is neither open nor pinned", collect)
    .action(caches.bind(null, context));

  program
    .command("share <notebook> [archive]")
    .description(
      "Pack a saved notebook with its pipelines and the caches that its cells use, without secrets.",
    )
    .action(async (notebook: string, archive: string | undefined) => {
      await terminal.print(`${String(await inspector.share(notebook, archive))}\n`);
    });

  program
    .command("open <archive> [folder]")
    .description("Check a shared archive and unpack it into a new folder, where its caches stay pinned.")
    .option("--allow-writes", "allow run and write there; also takes a folder that was opened before")
    .action(open.bind(null, context));
}

async function caches(
  context: CommandContext,
  file: string | undefined,
  options: CachesOptions,
): Promise<void> {
  const { inspector, terminal, session } = context;
  for (const action of ["pin", "unpin", "delete"] as const) {
    for (const id of options[action] ?? []) await cacheActions(session, { id })[action]();
  }
  if (options.show) {
    await report(context, cacheActions(session, { id: options.show }).view(), options.format, ALL_LAYERS);
  } else if (!(options.pin ?? options.unpin ?? options.delete)) {
    const list = await inspector.caches(file === undefined ? undefined : await load(context, file, options));
    await terminal.printList(list, await list[toMimeBundle](), options.format);
  }
}

async function open(
  { terminal }: CommandContext,
  archive: string,
  folder: string | undefined,
  { allowWrites = false },
): Promise<void> {
  let opened = resolve(archive);
  const isOpenAlready = allowWrites && statSync(opened, { throwIfNoEntry: false })?.isDirectory();
  if (!isOpenAlready) {
    const unpacked = await openArchive(
      opened,
      resolve(folder ?? defaultFolderName(archive)),
      terminal.signal,
    );
    opened = unpacked.folder;
    await terminal.printLines([
      `Opened into ${opened}, with ${countLabel(unpacked.cacheCount, "pinned cache")}.`,
      `The notebook is ${unpacked.notebook}`,
    ]);
  }
  if (!allowWrites) return;
  const archiveFolder = ArchiveFolder.around(opened);
  if (!archiveFolder) throw new InspectorError(`${opened} is not the folder of an opened archive.`);
  await archiveFolder.allowWrites();
  terminal.status([printable(`run and write are now allowed in ${archiveFolder.folder}.`)]);
}
