import type { TranslationBundle } from "@jupyterlab/translation";
import { messageOf } from "../../../kernel-lib/src/errors";
import { confirmLoss } from "../ui/controls";

/** Asks once, and deletes all that it can. Then it fails with the reasons for those that are left. */
export async function deleteCaches(
  caches: readonly { id: string; name: string }[],
  remove: (id: string) => Promise<unknown>,
  trans: TranslationBundle,
): Promise<void> {
  const { length } = caches;
  const what = length === 1 ? caches[0].name : trans.__("%1 caches", length);
  const isConfirmed = await confirmLoss(
    trans._n("Delete the cache?", "Delete %1 caches?", length),
    trans.__("The recorded rows of %1 are removed from the disk for good.", what),
    trans.__("Delete"),
  );
  const faults: string[] = [];
  for (const { id, name } of isConfirmed ? caches : [])
    await remove(id).catch((error: unknown) => faults.push(`${name}: ${messageOf(error)}`));
  if (faults.length > 0) throw new Error(faults.join("\n"));
}
