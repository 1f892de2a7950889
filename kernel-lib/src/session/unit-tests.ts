import { z } from "zod";
import { UsageError } from "../errors";
import { countLabel } from "../protocol/labels";
import { printable } from "../protocol/plain-text";
import type { TestDifference, TestOutcome } from "../protocol/unit-tests";
import { readNow } from "./calls";
import { checker } from "./checker";
import { type Displayable, type Report, reportOf, toMimeBundle, withHidden } from "./display";
import { SOURCE_OPTIONS, type SourceOptions } from "./pipelines/load-options";
import { type PipelineLike, sourceIn } from "./pipelines/pipeline";
import { currentSurroundings, sourceFor } from "./pipelines/pipeline-source";
import type { Session } from "./session";

/** One entry per unit test. As a cell's value it shows how those that failed differ. */
export interface TestReport extends Array<TestOutcome>, Displayable {}

export interface SaveTestOptions {
  /** Replaces the files of a test of that name. */
  replace?: boolean;
}

const checkTestOptions = checker<SourceOptions>(SOURCE_OPTIONS);
const checkSaveOptions = checker<SaveTestOptions>({ replace: z.boolean() });

/** @internal */
export function testIn(session: Session, path = ".", options?: SourceOptions): Promise<TestReport> {
  const source = readNow(() => sourceFor(path, checkTestOptions(options), currentSurroundings()));
  return session.calls.add(async (context) => {
    const request = { source: await source, ...(await session.whereabouts()) };
    const outcomes = await session.runner.call("test", request, { ...context, killIfStuck: true });
    return withHidden(outcomes, {
      [toMimeBundle]: () => ({ "text/plain": [testSummary(outcomes), ...testLines(outcomes)].join("\n") }),
    });
  });
}

/** @internal */
export function saveTestIn(
  session: Session,
  pipeline: PipelineLike,
  transform: string,
  name: string,
  options?: SaveTestOptions,
): Promise<Report<{ files: string[] }>> {
  const request = readNow(async () => {
    if (typeof transform !== "string" || typeof name !== "string")
      throw new UsageError('Name a transform and the test, as in saveTest(pipeline, "Result", "cantons").');
    return { ...checkSaveOptions(options), transform, name, source: await sourceIn(session, pipeline) };
  });
  return session.calls.add(async ({ signal }) => {
    const files = await session.runner.call(
      "saveTest",
      { ...(await request), ...(await session.whereabouts()) },
      { signal, killIfStuck: true },
    );
    return reportOf({ files }, [`Saved the unit test "${name}":`, ...files.map((file) => `  ${file}`)]);
  });
}

/** @internal */
export function testSummary(outcomes: readonly TestOutcome[]): string {
  const words = { passed: "passed", failed: "failed", error: "could not run", skipped: "skipped" };
  const counts = Object.entries(words).flatMap(([status, word]) => {
    const { length } = outcomes.filter((outcome) => outcome.status === status);
    return length > 0 ? `${length} ${word}` : [];
  });
  return `${countLabel(outcomes.length, "unit test")}: ${counts.join(", ")}. Writers were held.`;
}

/** @internal Those that did not pass, each with a diff. */
export function testLines(outcomes: readonly TestOutcome[]): string[] {
  return outcomes
    .filter(({ status }) => status !== "passed")
    .flatMap(({ name, status, message, differences }) => [
      `${name}: ${status}. ${message}`,
      ...diffLines(differences),
    ])
    .map(printable);
}

/** @internal As in a patch: "-" is the golden data set, and "+" the pipeline. */
export function diffLines(differences: readonly TestDifference[]): string[] {
  return differences.flatMap(({ transform, row, field, expected, actual }) =>
    Object.entries({ "-": expected, "+": actual }).flatMap(([sign, text]) => {
      if (field === undefined) return text === null ? [] : `  ${sign} ${transform}, row ${row}: ${text}`;
      return `  ${sign} ${transform}, row ${row}: ${field} = ${JSON.stringify(text)}`;
    }),
  );
}
