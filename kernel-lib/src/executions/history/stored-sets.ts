import type { RowsKind } from "../../protocol/executions";
import type { DataSet, ExecutionData } from "../execution-data";
import { roleOf, type SetRole } from "../sampling/set-names";

const KIND_ORDER: RowsKind[] = ["first", "last", "random", "profile", "result"];

export interface StoredSet extends DataSet {
  /** The transform or action. */
  readonly owner: string;
  readonly copy: number;
  readonly kind: RowsKind;
  readonly role: SetRole;
  readonly data: ExecutionData;
}

/** The sets that have rows. */
export function storedSets(all: readonly ExecutionData[]): StoredSet[] {
  const sets = all.flatMap((data) =>
    data.sets.flatMap((set): StoredSet[] => {
      if (set.rows.length === 0 || set.fields.length === 0) return [];
      const role = roleOf(set.meta);
      const kind = "figure" in role ? "profile" : role.kind === "other" ? "result" : role.kind;
      const owner = data.dataSetMeta?.name ?? set.meta.name ?? "";
      return [{ ...set, owner, copy: Number(set.meta.copyNr) || 0, kind, role, data }];
    }),
  );
  return sets.sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) || a.copy - b.copy);
}
