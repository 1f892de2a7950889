import { basename, join } from "node:path";
import fc from "fast-check";
import { InspectorError, Refusal } from "../../../src/errors";
import { Unconverted } from "../../../src/values/value";
import { runStreams } from "../../support/pipelines";
import { type Answer, answersFile, readAnswers, updatedAnswers, writeAnswers } from "./answers";
import { askHop, installedRelease } from "./ask-hop";
import { type Case, digestOf, REFERENCE_RELEASE, setUp } from "./case";
import { holdToDeclarations } from "./field-lineage";
import { lazyVariants, readOrdinarily } from "./lazy-cases";
import { inLines, type Outcome, outcomeOf } from "./outcome";

export { type Case, OLD_FORM, PROJECT_FOLDER } from "./case";

/** scripts/record-answers.mjs sets this. A trial holds every case to the Hop in HOP_HOME, and saves nothing. */
const asking = process.env.DIFFERENTIAL_ASK as "all" | "missing" | "trial" | undefined;

/**
 * Where Hop's result is out of reach, we refuse or say so. The generators reach these too, and a case that
 * may fail can end in one instead of Hop's answer.
 */
const ANNOUNCED = [
  /more than 270,000 years away is not supported/,
  /has " +" after a closing quote/,
  /no number, which is not supported as BigNumber/,
  /Without lookup rows, Hop gives/,
  /Of several faults in one geometry/,
  /is a String here. Hop leaves it without a type/,
  /Whole numbers in the BigNumber/,
  /this release of Hop/i,
  /Give it one type with CAST/,
  /Hop may cut a long text into several rows/,
];

// prettier-ignore
const ALL_BUT_THE_DATE = [
  "hrtime", "nextTick", "performance", "queueMicrotask", "setImmediate", "clearImmediate", "setInterval",
  "clearInterval", "setTimeout", "clearTimeout",
] as const;

/** Seeded cases, named "NAME 1" and so on. DIFFERENTIAL_SEED and DIFFERENTIAL_SCALE give others and more. */
export function generated(name: string, count: number, cases: fc.Arbitrary<Case>): Record<string, Case> {
  const { DIFFERENTIAL_SEED = "1", DIFFERENTIAL_SCALE = "1" } = process.env;
  const drawn = fc.sample(fc.noBias(cases), {
    seed: Number(DIFFERENTIAL_SEED),
    numRuns: count * Number(DIFFERENTIAL_SCALE),
  });
  return Object.fromEntries(
    drawn.map((spec, index) => [`${name} ${index + 1}`, { fails: "maybe", ...spec }]),
  );
}

/**
 * One test per case and release: our engine gives the fields, rows and files that Hop gave, or both fail. Call it
 * once per file.
 */
export function compareWithHop(cases: Record<string, Case>, { lazily = true } = {}) {
  const installed = asking && installedRelease();
  const releasesOf = ({ releases = [REFERENCE_RELEASE] }: Case) =>
    asking === "trial" ? [installed!] : releases;
  const testFile = expect.getState().testPath!;
  for (const release of new Set(Object.values(cases).flatMap(releasesOf))) {
    const held = Object.entries(cases).filter(([, spec]) => releasesOf(spec).includes(release));
    describe(`as in Hop ${release}`, () => holdTo(release, held, testFile, release === installed));
    if (lazily && release === REFERENCE_RELEASE) {
      const variants = lazyVariants(Object.fromEntries(held));
      describe("with lazy conversion", () =>
        holdTo(release, variants, testFile, release === installed, "lazy"));
    }
  }
  if (installed && !Object.values(cases).flatMap(releasesOf).includes(installed))
    writeAnswers(answersFile(testFile, installed), new Map());
  if (!asking) holdToDeclarations(cases);
}

function holdTo(
  release: string,
  cases: [string, Case][],
  testFile: string,
  isInstalled: boolean,
  folder = "",
) {
  const file = answersFile(testFile, join(release, folder));
  const topic = basename(testFile, ".test.ts");
  const digests = new Map(cases.map(([name, spec]) => [name, digestOf(spec)]));
  let answers = asking === "trial" ? new Map<string, Answer>() : readAnswers(file);

  function answerTo(name: string) {
    const answer = answers.get(digests.get(name)!);
    if (answer) return answer;
    throw new Error(
      `No answer of Hop ${release} is recorded for "${name}", which is new or edited. With that release in ` +
        `HOP_HOME, run: npm run record:answers -- --missing ${topic}`,
    );
  }

  if (isInstalled) {
    beforeAll(async () => {
      const wanted = cases.filter(([name]) => asking !== "missing" || !answers.has(digests.get(name)!));
      const names = new Map([...digests].map(([name, digest]) => [digest, name]));
      answers = updatedAnswers(
        names,
        answers,
        await askHop([...wanted, ...(await repeats(wanted, release))]),
      );
      if (asking !== "trial") writeAnswers(file, answers);
    }, 30 * 60_000);
  }
  if (cases.length > 0) afterEach(() => jest.useRealTimers());

  for (const [name, spec] of cases) test(name, () => expectAnswer(spec, release, answerTo(name)));
}

/** A refusal for lazy conversion is right only where Hop's rows vary, so Hop runs such a case again. */
async function repeats(cases: [string, Case][], release: string) {
  const again: [string, Case][] = [];
  for (const entry of cases) {
    if (readOrdinarily(entry[1]) && (await runOurs(entry[1], release)).error instanceof Refusal)
      // Even the length of a memory address varies only now and then.
      again.push(...Array(JSON.stringify(entry).includes("STRING_LEN") ? 20 : 2).fill(entry));
  }
  return again;
}

async function runOurs(spec: Case, release: string) {
  const project = await setUp(spec, release);
  const { file, options, topology, compared } = project;
  const wanted = compared.flatMap((transform) => topology.perCopy({ transform, kind: "MAIN" }));
  const ours = await runStreams(file, wanted, { ...options, write: "all" }).catch((error) => ({
    error,
    streams: [],
    notes: [],
  }));
  // Hop's tap is a writer, and so fails on a value that is stored otherwise than its field says.
  const misplaced = ours.streams
    .flatMap(({ rows }) => rows.flat())
    .find((value): value is Unconverted => value instanceof Unconverted && / puts /.test(value.reason));
  const error: Error | undefined = ours.error ?? (misplaced && new InspectorError(misplaced.reason));
  const outcome = await outcomeOf(project, error ? "failed" : "ok", ours.streams);
  const exact = spec.isLazyVariant
    ? await outcomeOf({ ...project, spec: { ...spec, isLazyVariant: false } }, outcome.ending, ours.streams)
    : outcome;
  return { error, outcome, exact, words: [error?.message ?? "", ...ours.notes].join("\n") };
}

async function expectAnswer(spec: Case, release: string, { outcome, day, why }: Answer) {
  jest.useFakeTimers({
    now: new Date(`${day}T12:00`),
    advanceTimers: true,
    doNotFake: [...ALL_BUT_THE_DATE],
  });
  const ours = await runOurs(spec, release);
  if (spec.fails === "maybe" && ANNOUNCED.some((pattern) => pattern.test(ours.words))) return;
  try {
    // What Hop makes of misplaced bytes need not reach its taps, which also fail on them.
    if (/a memory address/.test(ours.words) && JSON.stringify(spec).includes('"storage_type":null')) return;
    if (outcome.ending === "varies") return expect(ours.error).toBeInstanceOf(Refusal);
    if (ours.error && (ours.error instanceof Refusal || hasBug(ours.error))) throw ours.error;
    expect(ours.outcome.ending).toBe(outcome.ending);
    if (spec.fails !== "maybe") expect(outcome.ending).toBe(spec.fails ? "failed" : "ok");
    expect(inLines(ours.outcome)).toEqual(inLines(outcome));

    const ordinary = readOrdinarily(spec);
    const usual = ordinary && (await runOurs(ordinary, release)).exact;
    if (usual?.ending === "ok" && valuesOf(usual) !== valuesOf(ours.exact))
      expect(ours.words).toMatch(/lazy conversion of ".*".*Switch "Lazy conversion" off/is);
  } catch (error) {
    const details = [`Case: ${JSON.stringify(spec)}`, `Ours: ${ours.words}`, `Hop: ${why}`];
    (error as Error).message = [(error as Error).message, ...details].join("\n");
    throw error;
  }
}

function valuesOf({ streams, ...rest }: Outcome) {
  return JSON.stringify([streams?.map(({ rows }) => rows), rest.ending, rest.files, rest.outside]);
}

/** Whether the failure is a crash of ours, not an error that we mean to report. */
function hasBug(error: Error): boolean {
  return !(error instanceof InspectorError) || (error.cause instanceof Error && hasBug(error.cause));
}
