import { normalize, resolve, sep } from "node:path";
import type { ComparisonRequest } from "../../analysis/diff/compare";
import { schemaSentence } from "../../analysis/diff/schema";
import { inContext, InspectorError, UsageError } from "../../errors";
import type { JobReport } from "../../jobs/job";
import type { RehearsedTarget } from "../../jobs/target-keeper";
import type { PipelineSource } from "../../pipeline/load";
import { countLabel, countText, namesLabel } from "../../protocol/labels";
import { indexOfField } from "../../values/field";
import { type ComparedStream, Diff, layersOf } from "../analyses/diff-result";
import type { CallContext } from "../calls";
import type { Layer } from "../layers/layer";
import { reportWithoutRun, Result } from "../runs/result";
import type { Session } from "../session";

/** What a table or a file would get. */
export interface TargetChange {
  /** `schema.table` as the pipeline spells it, or a path. */
  readonly target: string;
  readonly kind: "table" | "file";
  readonly inserted: number;
  /** Without a key, a changed row counts as one deleted and one inserted. */
  readonly updated: number;
  readonly deleted: number;
  /** The table's own key, or else its writer's. */
  readonly key: readonly string[];
  /** Of the table or the file itself. "rewritten" is a file whose bytes differ, and "written" one in a bucket, which is not compared. */
  readonly fate?: "created" | "deleted" | "rewritten" | "written";
}

interface Opened {
  readonly stored: RehearsedTarget;
  readonly changes: Diff;
  readonly sides: Result;
}

const NONE_UNPAIRED = { before: [], after: [] };
const storedTargets = new WeakMap<Rehearsal, readonly RehearsedTarget[]>();

/** What `rehearse` gives. Its `layers` are the rejected rows, and those that would be inserted, updated or deleted. */
export class Rehearsal extends Result {
  /** Those that would differ. */
  readonly targets: TargetChange[];
  /** For each writer: the rows that its database rejected, with the field `rejected_because`. */
  readonly rejected: Layer[];
  readonly #opened: Opened[];
  readonly #workingFolder: string;

  /** @internal */
  constructor(
    session: Session,
    source: PipelineSource,
    report: JobReport,
    targets: readonly RehearsedTarget[],
    compared: readonly ComparedStream[],
  ) {
    const changes = targets.map((target, at) => changeOf(target, compared[at]));
    const changed = changes.flatMap((change, at) => (differs(change, compared[at]) ? { change, at } : []));
    const opened = targets.map((stored, at) => {
      for (const layer of [stored.before, stored.after]) session.layers.hold(layer, "code");
      const sides = reportWithoutRun([stored.before, stored.after], ["Rehearsed. Nothing was written."], 0);
      const diff = new Diff(session, [{ ...compared[at], prefix: "" }], NONE_UNPAIRED, 0);
      return { stored, changes: diff, sides: new Result(session, source, sides) };
    });
    for (const layer of report.layers) session.layers.hold(layer, "code");
    const found = changed.flatMap(({ at }) => layersOf(compared[at])).filter(({ info }) => info.rowCount > 0);
    const [heading, ...notes] = report.status.notes;
    const isOver = /completed|failed/.test(report.status.ending);
    const sentences = [
      ...changed.map(({ change, at }) => sentenceOf(change, compared[at])),
      ...(changed.length === 0 && isOver ? ["No table and no file would change."] : []),
      ...report.layers.map(
        ({ info }) => `"${info.stream.transform}": the database rejects ${countLabel(info.rowCount)}.`,
      ),
    ];
    const status = { ...report.status, notes: [heading, ...sentences, ...notes] };
    super(session, source, { ...report, status, layers: [...report.layers, ...found] });
    this.targets = changed.map(({ change }) => change);
    this.rejected = this.layers.slice(0, report.layers.length);
    this.#opened = opened;
    this.#workingFolder = source.workingFolder;
    storedTargets.set(this, targets);
  }

  /** A diff of a table or a file as it is, and as it would be. */
  changes(target: string): Diff {
    return this.#find(target).changes;
  }

  /** A table or a file as it would be. */
  table(target: string): Layer {
    return this.#find(target).sides.layers[1];
  }

  override async close(): Promise<void> {
    const results = this.#opened.flatMap(({ changes, sides }) => [changes, sides]);
    await Promise.all([...results, ...this.rejected].map((each) => each.close()));
  }

  #find(given: string): Opened {
    if (typeof given !== "string")
      throw new UsageError('Name a table or a file, as in changes("res.canton").');
    const plain = (name: string): string => name.replace(/["`]/g, "").replace(/:\/+/, "://").toLowerCase();
    const ways: ((target: RehearsedTarget) => boolean)[] = [
      ({ target }) => target === given,
      ({ aliases }) => aliases.includes(given) || aliases.includes(resolve(this.#workingFolder, given)),
      ({ target, aliases }) => [target, ...aliases].some((name) => plain(name) === plain(given)),
      ({ kind, aliases }) => kind === "file" && aliases[0].endsWith(sep + normalize(given)),
    ];
    const found = ways
      .map((way) => this.#opened.filter(({ stored }) => way(stored)))
      .find(({ length }) => length > 0);
    if (found?.length === 1) return found[0];
    const names = namesLabel((found ?? this.#opened).map(({ stored }) => stored.target));
    throw new InspectorError(
      found
        ? `"${given}" may mean ${names}. Name one of them.`
        : `This rehearsal wrote nothing to "${given}".${names && ` It wrote to ${names}.`}`,
    );
  }
}

/** @internal */
export async function compareTarget(
  session: Session,
  { target, key, before, after }: Pick<RehearsedTarget, "target" | "key" | "before" | "after">,
  { signal, progress }: CallContext,
  settings: Partial<Pick<ComparisonRequest, "ignore" | "tolerance">> = {},
): Promise<ComparedStream> {
  const { folder: workFolder } = await session.workspace();
  const prefix = `${target}: `;
  const request = {
    layers: { before, after },
    key,
    ignore: [],
    tolerance: 0,
    mayBeUnrelated: true,
    prefix,
    workFolder,
    ...settings,
  };
  progress(`Comparing ${target}`);
  const comparison = await session.analyser
    .call("compare", request, { signal, killIfStuck: true })
    .catch((error: unknown) => Promise.reject(signal.aborted ? error : inContext(target, error)));
  return { ...comparison, inputs: { before: before.info, after: after.info }, prefix, notes: [] };
}

/** @internal Each table and file as one rehearsal leaves it, and as the other does. */
export async function compareRehearsals(
  session: Session,
  rehearsals: { before: Rehearsal; after: Rehearsal },
  settings: Pick<ComparisonRequest, "key" | "ignore" | "tolerance">,
  context: CallContext,
): Promise<Diff> {
  const started = performance.now();
  const sides = [rehearsals.before, rehearsals.after].map((rehearsal) => storedTargets.get(rehearsal) ?? []);
  const isInBoth = (name: string): boolean =>
    sides.every((side) => side.some(({ target }) => target === name));
  // The edit may be in a copy of the project, whose files have other paths.
  const [earlier, later] = sides.map(
    (side) => new Map(side.map((each) => [isInBoth(each.target) ? each.target : each.nameInProject, each])),
  );
  const compared: ComparedStream[] = [];
  for (const [target, own] of new Map([...earlier, ...later])) {
    // What a rehearsal does not write stays as it is.
    const [before, after] = [earlier, later].map((side) => side.get(target)?.after ?? own.before);
    for (const { info } of [before, after]) session.layers.stored(info);
    const has = (name: string): boolean =>
      [before, after].every(({ info }) => indexOfField(info.fields, name) >= 0);
    const key = [settings.key, own.key].find((names) => names.length > 0 && names.every(has)) ?? [];
    const fitting = {
      ignore: settings.ignore.filter(has),
      tolerance: key.length > 0 ? settings.tolerance : 0,
    };
    compared.push(await compareTarget(session, { target, key, before, after }, context, fitting));
  }
  if (compared.length === 0)
    throw new InspectorError("Neither rehearsal wrote anything, so nothing differs.");
  const stranger = settings.ignore.find(
    (name) => !compared.some(({ inputs }) => indexOfField(inputs.after.fields, name) >= 0),
  );
  const notes = stranger === undefined ? [] : [`There is no field "${stranger}" to ignore.`];
  // The members of a diff are of its first stream.
  const size = (each: ComparedStream): number => Number(layersOf(each).some(({ info }) => info.rowCount > 0));
  const [first, ...rest] = compared.sort((a, b) => size(b) - size(a));
  return new Diff(
    session,
    [{ ...first, notes }, ...rest],
    NONE_UNPAIRED,
    (performance.now() - started) / 1000,
  );
}

function changeOf(
  { target, kind, key, fate }: RehearsedTarget,
  { unmatched, changed }: ComparedStream,
): TargetChange {
  const [inserted, updated, deleted] = [unmatched.after, changed, unmatched.before].map(
    (layer) => layer?.info.rowCount ?? 0,
  );
  return { target, kind, inserted, updated, deleted, key, ...(fate && { fate }) };
}

function differs(
  { inserted, updated, deleted, fate }: TargetChange,
  { schemaChanges }: ComparedStream,
): boolean {
  return inserted + updated + deleted + schemaChanges.length > 0 || fate !== undefined;
}

function sentenceOf(change: TargetChange, { schemaChanges }: ComparedStream): string {
  const { target, kind, key, fate } = change;
  const counts = (["inserted", "updated", "deleted"] as const).flatMap((what) =>
    change[what] > 0 ? `${countText(change[what])} ${what}` : [],
  );
  const whole =
    fate === "rewritten"
      ? counts.length === 0
        ? "other bytes, but no other rows"
        : ""
      : fate && `the ${kind} is ${fate}`;
  const isKeyless = key.length === 0 && change.inserted > 0 && change.deleted > 0;
  const basis = isKeyless
    ? " (no key, so a changed row counts as both)"
    : change.updated > 0
      ? ` (by ${key.join(", ")})`
      : "";
  const facts = [whole, counts.join(", ") + basis].filter(Boolean).join("; ");
  return [`${target}: ${facts || "no other rows"}.`, ...schemaChanges.map(schemaSentence)].join(" ");
}
