import { dirname } from "node:path";
import { makeFolder, writeFile } from "../../../system/disk";
import { requireText } from "../../../transforms/options/settings";
import type { Action } from "../../action";
import { filesAt, kindOf } from "./local-files";

export const createFile: Action = {
  ids: ["CREATE_FILE"],
  label: "Create file",
  family: "file",
  nature: "writer",
  configure(settings, context) {
    const path = context.resolvePath(requireText(settings, "filename", "File name"));
    const addsFile = settings.flag("add_filename_result");
    return {
      effects: { writes: filesAt(path), gives: addsFile ? ["files"] : [] },
      async run(result) {
        const isNew = !kindOf(path);
        if (isNew) {
          await makeFolder(dirname(path));
          await writeFile(path, "");
        }
        if (addsFile) result.addFile(path, context);
        result.end(isNew || !settings.flag("fail_if_file_exists", true));
      },
    };
  },
};
