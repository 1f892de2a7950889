import { basename, dirname, join, relative } from "node:path";
import { InspectorError } from "../../../errors";
import { copyFile, makeFolder, remove } from "../../../system/disk";
import type { Action } from "../../action";
import type { ActionResult } from "../../result";
import { entriesIn, FileList, kindOf, matcher, requireDestination, Tally } from "./local-files";

export const copyFiles: Action = {
  ids: ["COPY_FILES"],
  label: "Copy files",
  family: "file",
  nature: "writer",
  configure(settings, context) {
    const list = new FileList(
      settings,
      context,
      ["source_filefolder", "destination_filefolder", "wildcard"],
      2,
    );
    const [toFile, isDeep, addsFiles] = [
      "destination_is_a_file",
      "include_subfolders",
      "add_result_filesname",
    ].map((tag) => settings.flag(tag));

    async function copyOne(from: string, to: string, result: ActionResult): Promise<void> {
      if (from === to || (kindOf(to) && !settings.flag("overwrite_files"))) return;
      await makeFolder(dirname(to));
      await copyFile(from, to);
      if (settings.flag("remove_source_files")) await remove(from);
      if (addsFiles) result.addFile(to, context);
    }

    async function copy(
      source: string,
      destination: string,
      wildcard: string,
      result: ActionResult,
    ): Promise<void> {
      const kind = kindOf(source);
      if (!kind) throw new InspectorError(`${source} does not exist.`);
      await requireDestination(destination, settings);
      if (kind === "file") {
        // Into a folder Hop always overwrites, and neither removes the source nor adds to the result.
        if (kindOf(destination) === "folder") await copyFile(source, join(destination, basename(source)));
        else if (toFile) await copyOne(source, destination, result);
        return;
      }
      if (toFile) throw new InspectorError(`The folder ${source} cannot be copied to a file.`);
      const takes = matcher(wildcard);
      for (const { path, name, isFolder } of await entriesIn(source, isDeep)) {
        const target = join(destination, relative(source, path));
        if (!isFolder && takes(name)) await copyOne(path, target, result);
        if (isFolder && isDeep && !wildcard && settings.flag("copy_empty_folders", true))
          await makeFolder(target);
      }
    }

    return {
      effects: {
        reads: list.resources,
        writes: list.resources,
        takes: list.takes,
        gives: addsFiles ? ["files"] : [],
      },
      async run(result) {
        const tally = new Tally();
        for (const [from, to, wildcard] of list.lines(result)) {
          if (from && to)
            await tally.attempt(async () =>
              copy(context.resolvePath(from), context.resolvePath(to), wildcard, result),
            );
        }
        tally.end(result);
      },
    };
  },
};
