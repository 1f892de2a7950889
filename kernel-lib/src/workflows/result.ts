import { basename } from "node:path";
import type { ResultFile } from "../engine/run-result";
import { InspectorError, Refusal } from "../errors";
import { resultUri } from "../pipeline/paths";
import { textFormatter } from "../values/convert";
import { type Field, requireField, type ValueEnvironment } from "../values/field";
import type { Row } from "../values/value";

export const COUNTERS = ["Read", "Written", "Input", "Output", "Updated", "Rejected", "Deleted"] as const;

export interface ResultRow {
  readonly fields: readonly Field[];
  readonly values: Row;
}

export interface WorkflowFile extends ResultFile {
  /** The workflow or pipeline that added it. */
  readonly parentOrigin: string;
}

/** What each action gets from the one before it, changes, and hands to the next. */
export class ActionResult {
  /** Decides between the hops on success and on failure. */
  isTrue = false;
  errors = 0;
  /** The cause of the latest error. */
  cause?: string;
  lines = noLines();
  rows: readonly ResultRow[] = [];
  logText: string | null = null;
  /** Hop's "entry number": how many hops lie before the action that made it. */
  depth = 0;
  private known = new Map<string, WorkflowFile>();
  /** Why we cannot tell all of its files. */
  private doubt?: string;

  clone(): ActionResult {
    return Object.assign(new ActionResult(), this, { lines: { ...this.lines }, known: new Map(this.known) });
  }

  get files(): WorkflowFile[] {
    if (this.doubt) throw new Refusal(this.doubt);
    return [...this.known.values()];
  }

  addFiles(files: Iterable<WorkflowFile>, doubt?: string): void {
    for (const file of files) this.known.set(file.uri, file);
    this.doubt ??= doubt;
  }

  addFile(path: string, by: { name: string; workflowName: string }, type = "GENERAL"): void {
    const file = { uri: resultUri(path), type, origin: by.name, addedAt: new Date() };
    this.addFiles([{ ...file, parentOrigin: by.workflowName }]);
  }

  clearFiles(): void {
    this.known.clear();
    this.doubt = undefined;
  }

  /** Ends an action with a verdict, and with the causes of its errors. */
  end(isTrue: boolean, causes: readonly string[] = []): void {
    this.isTrue = isTrue;
    this.errors = causes.length;
    this.cause = causes.at(0);
  }

  /** As where parallel branches have ended. */
  add(other: ActionResult): void {
    for (const counter of COUNTERS) this.lines[counter] += other.lines[counter];
    this.errors += other.errors;
    if (other.errors > 0) this.cause = other.cause;
    this.addFiles(other.known.values(), other.doubt);
    this.logText = other.logText;
    this.rows = this.rows.concat(other.rows);
  }

  /** Takes on what a pipeline or workflow gave. The rows stay if it gave none. */
  takeOver(child: ActionResult): void {
    const rows = child.rows.length > 0 ? child.rows : this.rows;
    Object.assign(this, { lines: noLines(), errors: 0, cause: undefined, rows: [] });
    this.add(child);
    this.rows = rows;
  }
}

function noLines(): Record<(typeof COUNTERS)[number], number> {
  return { Read: 0, Written: 0, Input: 0, Output: 0, Updated: 0, Rejected: 0, Deleted: 0 };
}

/** A value by its field's name or position. */
export function textAt(
  row: ResultRow,
  field: string | number,
  environment: ValueEnvironment,
): string | undefined {
  const position = typeof field === "string" ? requireField(row.fields, field) : field;
  if (position >= row.fields.length)
    throw new InspectorError(
      `It needs ${position + 1} fields in each result row, and finds ${row.fields.length}.`,
    );
  return textFormatter(row.fields[position], environment)(row.values[position] ?? null) ?? undefined;
}

export function fileNameOf({ uri }: ResultFile): string {
  return basename(uri);
}
