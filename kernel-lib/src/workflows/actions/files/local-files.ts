// What the actions on files have in common.
import { dirname, join } from "node:path";
import type { Resource } from "../../../engine/transform";
import { InspectorError, orFault, Refusal } from "../../../errors";
import { javaRegex } from "../../../formats/java-regex";
import type { XmlElement } from "../../../pipeline/xml";
import * as disk from "../../../system/disk";
import { intOr } from "../../../transforms/options/settings";
import { textFormatter } from "../../../values/convert";
import { type ActionContext, type ActionEffects, ANY_FILE } from "../../action";
import { isHopsFailure } from "../../pipeline-run";
import { type ActionResult, textAt } from "../../result";

export function kindOf(path: string): "file" | "folder" | undefined {
  return disk.existsSync(path) ? (disk.statSync(path).isDirectory() ? "folder" : "file") : undefined;
}

export function filesAt(...paths: string[]): Resource[] {
  return paths.map((name) => ({ kind: "file", name }));
}

export interface Entry {
  readonly path: string;
  readonly name: string;
  readonly isFolder: boolean;
}

/** All below a folder. What is in a subfolder comes before that. */
export async function entriesIn(folder: string, isDeep: boolean): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const name of (await disk.readdir(folder)).sort()) {
    const path = join(folder, name);
    const isFolder = kindOf(path) === "folder";
    if (isFolder && isDeep) for (const entry of await entriesIn(path, true)) entries.push(entry);
    entries.push({ path, name, isFolder });
  }
  return entries;
}

/** A wildcard is a regular expression for the whole name. None takes all. */
export function matcher(wildcard: string | undefined): (name: string) => boolean {
  const pattern = wildcard ? javaRegex(wildcard, { whole: true }) : undefined;
  return (name) => pattern?.test(name) ?? true;
}

/** A folder must be empty. Gives whether it is gone. */
export async function removeOne(path: string): Promise<boolean> {
  if (kindOf(path) === "folder" && (await disk.readdir(path)).length > 0) return false;
  await disk.remove(path);
  return true;
}

/** The folder that Copy files and Move files put things in. */
export async function requireDestination(destination: string, settings: XmlElement): Promise<void> {
  const folder = settings.flag("destination_is_a_file") ? dirname(destination) : destination;
  if (kindOf(folder)) return;
  if (!settings.flag("create_destination_folder")) throw new InspectorError(`${folder} does not exist.`);
  await disk.makeFolder(folder);
}

export function nowAs(mask: string, { environment }: ActionContext): string {
  return textFormatter({ name: "", type: "Date", mask }, environment)(new Date()) ?? "";
}

/** An action's table of paths, or the result rows in its place. The first `pathCount` cells of a line are paths. */
export class FileList {
  private readonly takesRows: boolean;
  private readonly listed: (string | undefined)[][];
  /** What the lines may touch. */
  readonly resources: readonly Resource[];
  readonly takes: ActionEffects["takes"];

  constructor(
    settings: XmlElement,
    private readonly context: ActionContext,
    private readonly tags: readonly string[],
    pathCount = 1,
  ) {
    this.takesRows = settings.flag("arg_from_previous");
    this.takes = this.takesRows ? ["rows"] : [];
    // Older releases saved a mark before the paths of Copy files.
    this.listed = settings
      .children("fields/field")
      .map((line) => tags.map((tag) => line.text(tag)?.replace(/^EMPTY_(SOURCE|DEST)_URL-\d+-/, "")));
    const paths = this.listed
      .flatMap((line) => line.slice(0, pathCount))
      .filter((setting) => setting !== undefined);
    this.resources = this.takesRows ? [ANY_FILE] : paths.map((setting) => this.resourceOf(setting));
  }

  /** With their variables resolved. */
  lines({ rows }: ActionResult): string[][] {
    const { environment, variables } = this.context;
    const lines = this.takesRows
      ? rows.map((row) => this.tags.map((_, at) => textAt(row, at, environment)))
      : this.listed;
    return lines.map((line) => line.map((text) => variables.resolve(text ?? "")));
  }

  private resourceOf(setting: string): Resource {
    const path = orFault(() => this.context.resolvePath(setting));
    if (path instanceof Refusal) throw path;
    return path instanceof InspectorError ? ANY_FILE : { kind: "file", name: path };
  }
}

/** Counts what succeeds and fails, by the setting "Success on". */
export class Tally {
  readonly causes: string[] = [];
  successes = 0;
  private readonly condition: string;
  private readonly limit: number;

  constructor(settings?: XmlElement, limit?: string) {
    this.condition = settings?.text("success_condition") ?? "success_if_no_errors";
    this.limit = intOr(limit, 10);
  }

  /** Gives whether the work went well. */
  async attempt(work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (!isHopsFailure(error)) throw error;
      this.causes.push(error.message);
      return false;
    }
  }

  get isBroken(): boolean {
    const errors = this.causes.length;
    if (this.condition === "success_if_errors_less") return errors > 0 && errors >= this.limit;
    return this.condition === "success_if_no_errors" && errors > 0;
  }

  /** `isCutShort` if lines were left out because it was broken. */
  end(result: ActionResult, isCutShort = false): void {
    const { condition, causes, limit } = this;
    const isMet =
      condition === "success_when_at_least"
        ? this.successes >= limit
        : causes.length <= (condition === "success_if_errors_less" ? limit : 0);
    result.end(isMet && !isCutShort, causes);
  }
}
