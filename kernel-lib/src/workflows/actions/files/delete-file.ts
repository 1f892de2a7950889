import { requireText } from "../../../transforms/options/settings";
import type { Action } from "../../action";
import { filesAt, kindOf, removeOne } from "./local-files";

export const deleteFile: Action = {
  ids: ["DELETE_FILE"],
  label: "Delete file",
  family: "file",
  nature: "writer",
  configure(settings, { resolvePath }) {
    const path = resolvePath(requireText(settings, "filename", "File name"));
    return {
      effects: { writes: filesAt(path) },
      async run(result) {
        if (!kindOf(path)) return result.end(!settings.flag("fail_if_file_not_exists"));
        // Hop counts an error for a folder that is not empty, and still takes the hop on success.
        result.end(true, (await removeOne(path)) ? [] : [`${path} is a folder that is not empty.`]);
      },
    };
  },
};
