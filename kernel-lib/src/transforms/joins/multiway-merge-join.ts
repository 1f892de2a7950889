import { each } from "../../engine/presentation";
import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { InspectorError, withContext } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { MemoryGuard } from "../../system/memory-guard";
import { requireField, type ValueEnvironment, withUniqueNames } from "../../values/field";
import type { Row } from "../../values/value";
import { findPeer, textOr } from "../options/settings";
import { type Keys, rowOrder } from "../rows/row-order";
import { Combinations } from "./combinations";
import { RowCursor } from "./row-cursor";
import { sideFields, unsortedNote } from "./side-inputs";
import { sortedJoinPassages } from "./sorted-join";

export const multiwayMergeJoin: Transform = {
  ids: ["MultiwayMergeJoin"],
  label: "Multiway merge join",
  family: "join",
  shows: { "Join type": "join_type", Keys: each("keys/key", "{}") },
  nature: "pure",
  passes(step) {
    const { sources, keyLists, isOuter } = readMultiwayJoin(step.settings);
    const sides = sources.map((source, index) => ({
      source,
      keyNames: keyLists[index],
      keepsUnmatched: isOuter,
    }));
    return sortedJoinPassages(
      step,
      sides.filter(({ source }) => findPeer(step.sources, source)),
    );
  },
  ports: (settings) => ({ infos: readSources(settings) }),
  configure(settings, { environment }) {
    const options = readMultiwayJoin(settings);
    return { open: (context) => open(options, context, environment) };
  },
};

interface Options {
  readonly sources: readonly string[];
  readonly keyLists: readonly (readonly string[])[];
  readonly isOuter: boolean;
}

function readMultiwayJoin(settings: XmlElement): Options {
  const type = textOr(settings, "join_type", "").toUpperCase();
  if (type !== "INNER" && type !== "FULL OUTER")
    throw new InspectorError(`The join type "${type}" is neither INNER nor FULL OUTER.`);
  return {
    sources: readSources(settings),
    keyLists: settings.children("keys/key").map(({ content }) => content.replace(/,+$/, "").split(",")),
    isOuter: type === "FULL OUTER",
  };
}

function readSources(settings: XmlElement): string[] {
  if (settings.integer("number_input", -1) < 0)
    return settings.children("transforms/transform").map(({ content }) => content);
  const numbered = settings.elements.filter(({ tag }) => /^transform\d+$/.test(tag));
  const count = Math.min(settings.integer("number_input", 0), numbered.length);
  return Array.from({ length: count }, (_, number) => textOr(settings, `transform${number}`, ""));
}

interface Side extends Keys {
  readonly source: string;
}

function open(
  { sources, keyLists, isOuter }: Options,
  context: OpenContext,
  environment: ValueEnvironment,
): Step {
  // A stream without an enabled hop is left out, with its keys.
  const sides = sources.flatMap((source, position): Side[] => {
    if (!findPeer(context.sources, source)) return [];
    const fields = sideFields(context, source);
    const indexes = withContext(`The keys of "${source}"`, () =>
      (keyLists[position] ?? [""]).map((name) => requireField(fields, name)),
    );
    return [{ source, fields, indexes }];
  });
  if (sides.length === 0) throw new InspectorError("No enabled hop comes from the transforms that it joins.");
  return {
    fields: withUniqueNames(sides.flatMap(({ fields }) => fields)),
    run: (run) => join(sides, isOuter, run, environment),
  };
}

/** Like Hop it trusts that all sides are sorted. */
async function join(
  sides: readonly Side[],
  isOuter: boolean,
  { inputFrom, output, note }: RunContext,
  environment: ValueEnvironment,
): Promise<void> {
  const cursors = sides.map(({ source }) => new RowCursor(inputFrom(source)));
  const orders = sides.map((side) => sides.map((other) => rowOrder(side, environment, other)));
  const blanks = sides.map(({ fields }): Row[] => [fields.map(() => null)]);
  const guard = new MemoryGuard("the rows with one key");
  for (const cursor of cursors) await cursor.fetch();

  /** The sides whose next row has the lowest key. */
  const leaders = (): number[] => {
    let found: number[] = [];
    for (const [side, { row }] of cursors.entries()) {
      if (!row) continue;
      const order = found.length === 0 ? -1 : orders[side][found[0]](row, cursors[found[0]].row as Row);
      if (order < 0) found = [side];
      else if (order === 0) found.push(side);
    }
    return found;
  };

  while (isOuter ? cursors.some(({ row }) => row) : cursors.every(({ row }) => row)) {
    const leading = leaders();
    const joins = isOuter || leading.length === sides.length;
    const matches = [...blanks];
    for (const side of leading) {
      const cursor = cursors[side];
      const first = cursor.row as Row;
      matches[side] = [];
      for (let order = 0; order === 0;) {
        if (joins && matches[side].push(cursor.row as Row) > 1000) guard.hold(cursor.row as Row);
        if (!cursor.advance()) await cursor.fetch();
        order = cursor.row ? orders[side][side](first, cursor.row) : -1;
        if (order > 0) note(unsortedNote(sides[side].source));
      }
    }
    if (!joins) continue;
    const rows = new Combinations(matches, "first");
    for (let row = rows.next(); row; row = rows.next()) {
      output.put(row);
      if (output.full) await output.flush();
    }
  }
  for (const cursor of cursors) await cursor.drain();
}
