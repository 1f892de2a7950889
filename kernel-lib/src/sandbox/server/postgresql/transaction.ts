import type { Footprint } from "./footprint";

export type Access = Pick<Footprint, "read" | "written" | "losing" | "emptied" | "isDynamic">;

/** A session's open transaction. It is on the connection only while that session has its turn. */
export class Transaction {
  /** SAVEPOINT statements. They wait, so that what the next statement needs is copied outside of them. */
  readonly waiting: string[] = [];
  readonly savepoints: string[] = [];
  /** The oids of the tables that it has written. */
  readonly tables = new Set<string>();
  /** The originals of the tables that it emptied before they had their rows. */
  readonly unfilled: string[] = [];
  /** The ranges of transaction ids under which its changes were committed for the time being. */
  ids: string[] = [];
  isOnConnection = false;
  /** Its changes are reversed, since another session must not see them. */
  isHidden = false;
  hasFailed = false;
  /** It has changed more than rows, which only a real ROLLBACK takes back. */
  hasDefined = false;
  isIrreversible = false;
  /** On the server, others would wait for it to end, and so see its changes. */
  locksTables = false;

  /** Whether committing it for the time being would lose something. */
  get isPinned(): boolean {
    return this.isOnConnection && (this.hasDefined || this.savepoints.length > this.waiting.length);
  }

  isSeenBy({ read, isDynamic }: Access): boolean {
    if (this.isHidden || this.locksTables || this.isIrreversible || this.ids.length === 0) return false;
    return isDynamic || [...read].some(({ oid }) => this.tables.has(oid));
  }
}
