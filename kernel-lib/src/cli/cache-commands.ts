import type { Command } from "commander";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { InspectorError } from "../errors";
import { countLabel } from "../protocol/labels";
import { printable } from "../protocol/plain-text";
import { ArchiveFolder } from "../replay/archive-folder";
import { defaultFolderName, openArchive } from "../replay/open-archive";
import { cacheActions } from "../session/runs/cache-list";
import { toMimeBundle } from "../session/host";
import { collect, type CommandContext, type CommonOptions, load, report, withCommonOptions } from "./context";

interface CachesOptions extends CommonOptions {
  show?: string;
  pin?: string[];
  unpin?: string[];
  delete?: string[];
}

/** The commands that keep and pass on caches. */
export function addCacheCommands(program: Command, context: CommandContext): void {
  const { inspector, terminal, session } = context;

  withCommonOptions(
    program.command("caches [file]").description("List the caches, or those of one pipeline."),
  )
    .option("--show <id>", "print a cache's rows")
    .option("--pin <id>", "protect a cache from eviction and deletion", collect)
    .option("--unpin <id>", "end that protection", collect)
    .option("--delete <id>", "delete a cache that is neither open nor pinned", collect)
    .action(async (file: string | undefined, options: CachesOptions) => {
      for (const action of ["pin", "unpin", "delete"] as const) {
        for (const id of options[action] ?? []) await cacheActions(session, { id })[action]();
      }
      if (options.show)
        return void (await report(
          context,
          cacheActions(session, { id: options.show }).view(),
          options.format,
          (layers) => layers,
        ));
      if (options.pin ?? options.unpin ?? options.delete) return;
      const list = await inspector.caches(
        file === undefined ? undefined : await load(context, file, options),
      );
      const lines =
        options.format === "jsonl"
          ? list.map((entry) => JSON.stringify(entry))
          : [(await list[toMimeBundle]())["text/plain"]];
      await terminal.print(lines.map((line) => `${String(line)}\n`).join(""));
    });

  program
    .command("share <notebook> [archive]")
    .description(
      "Pack a saved notebook with its pipelines and the caches that its outputs name, without secrets.",
    )
    .action(async (notebook: string, archive: string | undefined) => {
      await terminal.print(`${String(await inspector.share(notebook, archive))}\n`);
    });

  program
    .command("open <archive> [folder]")
    .description("Check a shared archive and unpack it into a new folder, where its caches stay pinned.")
    .option("--allow-writes", "allow run and write there; also takes a folder that was opened before")
    .action(
      async (archive: string, folder: string | undefined, { allowWrites }: { allowWrites?: boolean }) => {
        let opened = resolve(archive);
        if (!allowWrites || !statSync(opened, { throwIfNoEntry: false })?.isDirectory()) {
          const unpacked = await openArchive(
            opened,
            resolve(folder ?? defaultFolderName(archive)),
            terminal.signal,
          );
          opened = unpacked.folder;
          const lines = [
            `Opened into ${opened}, with ${countLabel(unpacked.cacheCount, "pinned cache")}.`,
            `The notebook is ${unpacked.notebook}`,
          ];
          await terminal.print(`${lines.map(printable).join("\n")}\n`);
        }
        if (!allowWrites) return;
        const archiveFolder = ArchiveFolder.around(opened);
        if (!archiveFolder) throw new InspectorError(`${opened} is not the folder of an opened archive.`);
        await archiveFolder.allowWrites();
        terminal.status([printable(`run and write are now allowed in ${archiveFolder.folder}.`)]);
      },
    );
}
