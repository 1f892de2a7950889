import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../collections";
import { lenders, makingLast } from "../../engine/passage";
import { requireSource } from "../../engine/topology";
import type { ConfigureContext, Neighbours } from "../../engine/transform";
import { InspectorError, Refusal, withContext } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { MemoryGuard } from "../../system/memory-guard";
import { textFormatter } from "../../values/convert";
import {
  type Field,
  indexOfField,
  newField,
  positionsOf,
  requireField,
  type ValueEnvironment,
} from "../../values/field";
import { parseJavaDouble } from "../../values/java-numbers";
import { lazyFailure } from "../../values/lazy";
import { hopDoes } from "../../values/releases";
import { type Row, usable, type Value } from "../../values/value";
import { counterField } from "../options/added-fields";
import { intOr, requireText, textOr, textOrNull } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import type { RowPlan } from "../steps/row-plan";
import { type Algorithm, ALGORITHMS } from "./fuzzy-measures";
import { sideFields } from "./side-inputs";

const SCORE_TYPES = { distance: "Integer", similarity: "Number", sound: "String" } as const;
const ARBITRARY = "Hop goes through its lookup rows in an order that changes from run to run.";

export const fuzzyMatch = rowByRow({
  ids: ["FuzzyMatch"],
  label: "Fuzzy match",
  family: "join",
  shows: { "Looks up in": "from", Algorithm: "algorithm" },
  nature: "pure",
  ports: (settings) => ({ infos: [textOr(settings, "from", "")], looksUp: true }),
  configure(settings, context) {
    const options = readOptions(settings, context);
    return (row, neighbours) => plan(row, options, bind(options, neighbours), context.environment);
  },
  passes(step, planned) {
    const { positions } = bind(readOptions(step.settings, step.context), step);
    const [key, ...returned] = positions;
    const fills = step.outputFields.slice(step.inputFields.length).map(({ name }) => name);
    const made = [...fills.slice(returned.length).map(() => [key]), ...returned.map((at) => [key, at])];
    return [
      { ...planned, fills },
      { ...lenders(step), makes: makingLast(step, made), decidedBy: [key] },
    ];
  },
});

interface Options {
  readonly algorithm: Algorithm;
  readonly source: string;
  readonly mainField: string;
  readonly lookupField: string;
  readonly matchName: string;
  /** Empty if the score is not wanted. */
  readonly scoreName: string;
  readonly returned: readonly { readonly name: string; readonly rename?: string }[];
  readonly ignoresCase: boolean;
  readonly range: readonly [lowest: number, highest: number];
  /** Set if all matches are listed, instead of the closest. */
  readonly separator?: string;
}

function readOptions(settings: XmlElement, { variables, environment }: ConfigureContext): Options {
  const algorithm = ALGORITHMS.get(textOr(settings, "algorithm", "").toLowerCase());
  if (!algorithm) throw new InspectorError("It has no algorithm that Hop knows.");
  const required = (tag: string, label: string): string =>
    variables.resolve(requireText(settings, tag, label));
  const optional = (tag: string): string => variables.resolve(textOr(settings, tag, ""));
  const [lowest, highest] = [optional("minimalValue"), optional("maximalValue")];
  const isClosest = settings.flag("closervalue");
  const lists = !isClosest && algorithm.kind !== "sound";
  return {
    algorithm,
    source: requireText(settings, "from", "Lookup transform"),
    mainField: required("mainstreamfield", "Main stream field"),
    lookupField: required("lookupfield", "Lookup field"),
    matchName: required("outputmatchfield", "Match field"),
    scoreName: isClosest ? optional("outputvaluefield") : "",
    returned: (lists ? [] : settings.children("lookup/value")).map((value) => ({
      name: textOr(value, "name", ""),
      rename: value.text("rename"),
    })),
    ignoresCase: algorithm.kind === "distance" && !settings.flag("caseSensitive"),
    range:
      algorithm.kind === "distance"
        ? [intOr(lowest, 0), intOr(highest, 5)]
        : [parseJavaDouble(lowest) ?? 0, parseJavaDouble(highest) ?? 1],
    // Java joins with the word for a separator that is null.
    separator: lists
      ? variables.resolve(textOrNull(settings.child("separator"), environment) ?? "null")
      : undefined,
  };
}

interface Lookup {
  readonly source: string;
  /** The key's, then those of the returned fields. */
  readonly positions: readonly number[];
  readonly fields: readonly Field[];
}

function bind(options: Options, neighbours: Neighbours): Lookup {
  const source = requireSource(neighbours.sources, options.source);
  const all = sideFields(neighbours, source);
  const names = [options.lookupField, ...options.returned.map(({ name }) => name)];
  const positions = withContext(`The rows from "${source}"`, () => positionsOf(all, names));
  return { source, positions, fields: positions.map((at) => all[at]) };
}

function plan(row: RowPlan, options: Options, lookup: Lookup, environment: ValueEnvironment): void {
  const { algorithm, matchName, scoreName, returned } = options;
  const [key, ...lent] = lookup.fields;
  const position = requireField(row.input, options.mainField);
  const main = row.input[position];
  const added = [newField(matchName, "String", environment)];
  if (scoreName)
    added.push(
      algorithm.kind === "distance"
        ? counterField(scoreName, environment)
        : newField(scoreName, SCORE_TYPES[algorithm.kind], environment),
    );
  returned.forEach(({ name, rename }, at) => {
    // Hop gives that field the new name and type, but leaves its values.
    if (indexOfField([...row.input, ...added], name) >= 0 && hopDoes(environment, "overwritesMainFields"))
      throw new Refusal(`Returning "${name}", which is also a field of the main stream, is not supported.`);
    const newName = rename && rename !== name && hopDoes(environment, "renamesMatchedFields") ? rename : name;
    added.push({ ...lent[at], name: newName, origin: undefined, lazy: undefined });
  });

  const candidates: Row[] = [];
  row.around = async ({ inputFrom, note }, handleRows) => {
    const guard = new MemoryGuard("its lookup rows");
    await inputFrom(lookup.source).forEach((found) => {
      guard.hold(found);
      const [text, ...values] = lookup.positions.map((at, index) => usable(found[at], lookup.fields[index]));
      candidates.push([found[lookup.positions[0]] === null ? "" : text, ...values]);
    });
    if (candidates.length === 0 && lent.length > 0)
      note(
        "Without lookup rows, Hop gives the returned fields the type String. Here the lookup stream's are kept.",
      );
    await handleRows();
  };

  const textOf = textFormatter(main, environment);
  const match =
    algorithm.kind === "sound"
      ? bySound((text) => algorithm.encode(text, environment), candidates)
      : byScore(algorithm, options, candidates);
  let isChecked = false;
  row.failures = { code: "FuzzyMatch001", field: options.mainField };
  row.addAll(added, [position], (_, [cell], { note }) => {
    if (cell === null) return [];
    if (algorithm.kind !== "distance" && main.lazy) throw lazyFailure(main, "compare it by this algorithm");
    if (algorithm.kind !== "distance" && main.type !== "String") throw noText(main);
    const wanted = textOf(cell);
    if (wanted === null && candidates.length > 0) throw lazyFailure(main, "compare its empty cell");
    if (!isChecked && algorithm.kind !== "sound" && candidates.some(([text]) => text === null))
      throw lazyFailure(key, "compare its empty cell");
    if (!isChecked && candidates.some(([text]) => text !== null && typeof text !== "string"))
      throw noText(key);
    isChecked = true;
    const { best, score } = match(wanted ?? "");
    if (best.length === 0) return [];
    const [[text, ...values]] = best;
    if (options.separator !== undefined) {
      if (best.some(([other]) => other !== text))
        note(`${ARBITRARY} Here matches are listed in the order of their stream.`);
      return [best.map(([other]) => other as string).join(options.separator)];
    }
    if (best.some((other) => !isDeepStrictEqual(other, best[0])))
      note(`${ARBITRARY} Of several equally good matches, the first is taken here.`);
    return scoreName ? [text, score, ...values] : best[0];
  });
}

const noText = ({ name, type }: Field): InspectorError =>
  new InspectorError(`Hop matches only text there, and "${name}" is of type ${type}.`);

/** Gives the candidates that match equally well, or all that match if they are to be listed. */
type Matcher = (wanted: string) => { best: readonly Row[]; score: Value };

function bySound(encode: (text: string) => string | null, candidates: readonly Row[]): Matcher {
  let byCode: Map<string | null, Row[]> | undefined;
  return (wanted) => {
    const score = encode(wanted);
    if (score === null && candidates.length > 0)
      throw new InspectorError("Hop finds no sound for a blank text.");
    byCode ??= groupBy(candidates, ([text]) => encode((text as string | null) ?? ""));
    return { best: byCode.get(score) ?? [], score };
  };
}

function byScore(
  { kind, measure }: Extract<Algorithm, { kind: "distance" | "similarity" }>,
  { range: [lowest, highest], ignoresCase, separator }: Options,
  candidates: readonly Row[],
): Matcher {
  const cased = (text: string): string => (ignoresCase ? text.toLowerCase() : text);
  const isDistance = kind === "distance";
  let texts: string[] | undefined;
  return (text) => {
    const wanted = cased(text);
    let best: Row[] = [];
    let bestScore = isDistance ? Infinity : 0;
    (texts ??= candidates.map(([key]) => cased(key as string))).forEach((candidate, at) => {
      if (isDistance && Math.abs(candidate.length - wanted.length) > Math.min(highest, bestScore)) return;
      const score = measure(candidate, wanted);
      if (!(score >= lowest && score <= highest)) return;
      if (separator !== undefined) return void best.push(candidates[at]);
      if (isDistance ? score < bestScore : score > bestScore) [best, bestScore] = [[], score];
      if (score === bestScore && (isDistance || score > 0 || candidate === wanted)) best.push(candidates[at]);
    });
    return { best, score: isDistance && Number.isFinite(bestScore) ? BigInt(bestScore) : bestScore };
  };
}
