import type { SavedResult } from "../../../kernel-lib/src/protocol/result";
import type { KernelLink } from "../kernel/kernel-link";
import type { MenuItem } from "../ui/menu";

/** What a table asks of the inspector that it stands in. */
export interface TableHost {
  readonly isDocked: boolean;
  rowActions(row: number, field: number): MenuItem[];
  /** The kernel that has the layer, while that is live. */
  link(): KernelLink | null;
  /** Shows further layers of that kernel, such as the answer to a query. */
  add(result: SavedResult): Promise<void>;
}
