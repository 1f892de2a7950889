import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RESULT_MIME_TYPE, type SavedResult } from "../../../kernel-lib/src/protocol/result";

/** Three layers of the awkward geometry. Every release must open this file, so it is never regenerated. */
export const VERSION_1_NOTEBOOK = readFileSync(join(__dirname, "../fixtures/version-1.ipynb"), "utf8");

export function version1Result(): SavedResult {
  return JSON.parse(VERSION_1_NOTEBOOK).cells[0].outputs.at(-1).data[RESULT_MIME_TYPE];
}

export function cellShowing(result: unknown) {
  return { outputs: [{ output_type: "display_data", metadata: {}, data: { [RESULT_MIME_TYPE]: result } }] };
}
