import { requireText } from "../../../transforms/options/settings";
import type { Action } from "../../action";
import { filesAt, kindOf } from "./local-files";

export const fileExists: Action = {
  ids: ["FILE_EXISTS"],
  label: "File exists",
  family: "file",
  nature: "reader",
  configure(settings, { resolvePath }) {
    const path = resolvePath(requireText(settings, "filename", "File name"));
    return { effects: { reads: filesAt(path) }, run: (result) => result.end(kindOf(path) !== undefined) };
  },
};
