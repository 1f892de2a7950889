import { hopDoes } from "../../../values/releases";
import type { Action } from "../../action";
import { entriesIn, FileList, kindOf, matcher, Tally } from "./local-files";

export const filesExist: Action = {
  ids: ["FILES_EXIST"],
  label: "Checks if files exist",
  family: "file",
  nature: "reader",
  configure(settings, context) {
    const list = new FileList(settings, context, [
      "name",
      "filemask",
      "exclude_filemask",
      "include_subfolders",
    ]);

    async function exists([setting, wildcard, excluded, isDeep]: string[]): Promise<boolean> {
      const path = context.resolvePath(setting);
      const kind = kindOf(path);
      if (
        kind !== "folder" ||
        !(wildcard || excluded) ||
        !hopDoes(context.environment, "filesExistByWildcard")
      )
        return kind !== undefined;
      const [takes, leaves] = [wildcard, excluded].map(matcher);
      const entries = await entriesIn(path, isDeep === "Y");
      return entries.some(({ name, isFolder }) => !isFolder && takes(name) && !(excluded && leaves(name)));
    }

    return {
      effects: { reads: list.resources },
      async run(result) {
        const tally = new Tally();
        const lines = list.lines(result);
        for (const line of lines) await tally.attempt(async () => (await exists(line)) && tally.successes++);
        result.end(tally.successes === lines.length, tally.causes);
      },
    };
  },
};
