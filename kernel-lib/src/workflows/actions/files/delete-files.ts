import { remove } from "../../../system/disk";
import type { Action } from "../../action";
import { entriesIn, FileList, kindOf, matcher, Tally } from "./local-files";

export const deleteFiles: Action = {
  ids: ["DELETE_FILES"],
  label: "Delete files",
  family: "file",
  nature: "writer",
  configure(settings, context) {
    const list = new FileList(settings, context, ["name", "filemask"]);

    async function deleteAt(path: string, wildcard: string): Promise<void> {
      if (kindOf(path) !== "folder") return remove(path);
      const takes = matcher(wildcard);
      for (const entry of await entriesIn(path, settings.flag("include_subfolders")))
        if (!entry.isFolder && takes(entry.name)) await remove(entry.path);
    }

    return {
      effects: { writes: list.resources, takes: list.takes },
      async run(result) {
        const tally = new Tally();
        // Hop passes over rows that lack the field for the wildcard.
        const isUsable = !list.takes?.length || result.rows.every(({ fields }) => fields.length > 1);
        for (const [setting, wildcard] of isUsable ? list.lines(result) : [])
          if (setting.trim())
            await tally.attempt(async () => deleteAt(context.resolvePath(setting), wildcard));
        tally.end(result);
      },
    };
  },
};
