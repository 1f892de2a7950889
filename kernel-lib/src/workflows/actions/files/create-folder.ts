import { makeFolder } from "../../../system/disk";
import { requireText } from "../../../transforms/options/settings";
import type { Action } from "../../action";
import { filesAt, kindOf } from "./local-files";

export const createFolder: Action = {
  ids: ["CREATE_FOLDER"],
  label: "Create a folder",
  family: "file",
  nature: "writer",
  configure(settings, { resolvePath }) {
    const path = resolvePath(requireText(settings, "foldername", "Folder name"));
    return {
      effects: { writes: filesAt(path) },
      async run(result) {
        if (kindOf(path)) return result.end(!settings.flag("fail_of_folder_exists", true));
        await makeFolder(path);
        result.end(true);
      },
    };
  },
};
