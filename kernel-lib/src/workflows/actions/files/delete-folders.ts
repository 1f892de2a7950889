import { InspectorError } from "../../../errors";
import { remove } from "../../../system/disk";
import type { Action } from "../../action";
import { FileList, kindOf, Tally } from "./local-files";

export const deleteFolders: Action = {
  ids: ["DELETE_FOLDERS"],
  label: "Delete folders",
  family: "file",
  nature: "writer",
  configure(settings, context) {
    const list = new FileList(settings, context, ["name"]);
    return {
      effects: { writes: list.resources, takes: list.takes },
      async run(result) {
        const tally = new Tally(settings, context.variables.resolve(settings.text("limit_folders")));
        result.lines.Deleted = 0;
        for (const [setting] of list.lines(result)) {
          if (tally.isBroken) return tally.end(result, true);
          if (!setting) continue;
          await tally.attempt(async () => {
            const path = context.resolvePath(setting);
            if (kindOf(path) === "file") throw new InspectorError(`${path} is a file, not a folder.`);
            await remove(path);
            result.lines.Deleted = ++tally.successes;
          });
        }
        tally.end(result);
      },
    };
  },
};
