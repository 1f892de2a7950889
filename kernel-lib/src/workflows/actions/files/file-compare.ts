import { createHash } from "node:crypto";
import { InspectorError } from "../../../errors";
import { createReadStream } from "../../../system/disk";
import { requireText } from "../../../transforms/options/settings";
import type { Action } from "../../action";
import { filesAt, kindOf } from "./local-files";

export const fileCompare: Action = {
  ids: ["FILE_COMPARE"],
  label: "File compare",
  family: "file",
  nature: "reader",
  configure(settings, context) {
    const paths = [1, 2].map((n) =>
      context.resolvePath(requireText(settings, `filename${n}`, `File name ${n}`)),
    );
    const addsFiles = settings.flag("add_filename_result");
    return {
      effects: { reads: filesAt(...paths), gives: addsFiles ? ["files"] : [] },
      async run(result, { signal }) {
        const digests = new Set<string>();
        for (const path of paths) {
          if (kindOf(path) !== "file") throw new InspectorError(`There is no file ${path}.`);
          const hash = createHash("sha256");
          for await (const chunk of createReadStream(path)) {
            signal.throwIfAborted();
            hash.update(chunk as Buffer);
          }
          digests.add(hash.digest("hex"));
        }
        for (const path of addsFiles ? paths : []) result.addFile(path, context);
        result.end(digests.size === 1);
      },
    };
  },
};
