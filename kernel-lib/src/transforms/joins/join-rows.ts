import { hopsInto, placedAt, rowsFrom, totalCount } from "../../engine/passage";
import type { Passage } from "../../engine/passing";
import type { OpenContext, RunContext, Step, StepFacts, Transform } from "../../engine/transform";
import { listed, quoted } from "../../engine/value-words";
import { InspectorError, Refusal } from "../../errors";
import { countText } from "../../protocol/labels";
import { MemoryGuard } from "../../system/memory-guard";
import { type ValueEnvironment, withUniqueNames } from "../../values/field";
import { misplacementIn } from "../../values/lazy";
import { concatRows, type Row } from "../../values/value";
import { compileCondition, type Condition, fieldsCompared, readCondition } from "../flow/condition";
import { conditionText } from "../flow/condition-words";
import { SPILLS_TO_DIRECTORY } from "../hop-only/stand-ins";
import { findPeer, textsOf } from "../options/settings";
import { Combinations } from "./combinations";

/** A condition may drop so many combinations that only a count lets the run be cancelled. */
const TRIES_PER_TURN = 50_000;

export const joinRows: Transform = {
  ids: ["JoinRows"],
  label: "Join rows (cartesian product)",
  family: "join",
  shows: { Condition: conditionText },
  nature: "pure",
  onHop: SPILLS_TO_DIRECTORY,
  passes,
  ports: (settings) => ({ infos: textsOf([settings.child("main")]) }),
  configure(settings, context) {
    const { environment } = context;
    const condition = readCondition(settings.child("compare/condition"), context);
    return { open: (context) => open(settings.text("main"), condition, context, environment) };
  },
};

/** The main stream changes places with the first. */
function inJoinOrder(sources: readonly string[], main: string | undefined): string[] {
  if (sources.length === 0) throw new InspectorError("No hop leads to it.");
  const position = sources.indexOf(findPeer(sources, main) ?? sources[0]);
  return sources.with(0, sources[position]).with(position, sources[0]);
}

function open(
  main: string | undefined,
  condition: Condition,
  context: OpenContext,
  environment: ValueEnvironment,
): Step {
  const sources = inJoinOrder(context.sources, main);
  const fields = withUniqueNames(sources.flatMap((source) => context.fieldsFrom(source)));
  const isEmpty = !("terms" in condition) && condition.left === undefined;
  const holds = isEmpty ? () => true : compileCondition(condition, fields, environment);

  async function run({ inputFrom, separateInputs, output }: RunContext): Promise<void> {
    if (separateInputs().length > sources.length)
      throw new Refusal("Joining the rows of several copies of one transform is not supported.");
    const guard = new MemoryGuard("the rows of all but its main stream");
    const held: Row[][] = [];
    for (const source of sources.slice(1)) {
      const rows: Row[] = [];
      await inputFrom(source).forEach((row) => {
        const misplacement = misplacementIn(row);
        if (misplacement) throw new InspectorError(misplacement);
        guard.hold(row);
        rows.push(row);
      });
      held.push(rows);
    }
    let tries = 0;
    await inputFrom(sources[0]).forEach(async (mainRow) => {
      const others = new Combinations(held, "last");
      for (let other = others.next(); other; other = others.next()) {
        const row = concatRows(mainRow, other);
        if (holds(row)) output.put(row);
        if (output.full || ++tries % TRIES_PER_TURN === 0) await output.flush();
      }
    });
  }
  return { fields, run };
}

function passes(step: StepFacts): Passage[] {
  const { settings, sources, fieldsFrom, context } = step;
  const compared = fieldsCompared(
    readCondition(settings.child("compare/condition"), context),
    step.outputFields,
  );
  const ordered = inJoinOrder(sources, settings.text("main"));
  const countOf = (source: string): number => totalCount(hopsInto(step, source));
  return ordered.map((source, index): Passage => {
    const others = ordered.filter((other) => other !== source);
    const empty = others.find((other) => countOf(other) === 0);
    const text = empty
      ? `${quoted(empty)} gives no row to join it with.`
      : `The join's condition holds with no row of ${listed(others.map((other) => rowsFrom(step, other)))}.`;
    const offset = ordered.slice(0, index).reduce((width, before) => width + fieldsFrom(before).length, 0);
    return {
      sources: [source],
      match: "values",
      columns: placedAt(fieldsFrom(source), offset),
      decidedBy: [...fieldsFrom(source).keys()].filter((position) => compared.includes(offset + position)),
      repeats: true,
      explainer: { explain: ({ exit }) => (exit ? undefined : { text }) },
      multiplies: (_, count) =>
        `It is joined with ${countText(count)} rows of ${listed(others.map(quoted))}.`,
    };
  });
}
