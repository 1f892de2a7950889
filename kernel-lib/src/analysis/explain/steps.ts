// What one transform did to the values of a trail, in the words of its declaration.
import { listed, quoted } from "../../engine/value-words";
import { countLabel } from "../../protocol/labels";
import { valueColumn } from "../../store/column-sql";
import type { Row } from "../../values/value";
import type { Account } from "./account";
import type { Parents } from "./partners";
import { type Place, placeName, rowWithId, type Trail } from "./trail";

interface Example {
  readonly before: Row;
  readonly after: Row;
}

async function exampleOf(
  { output }: Place,
  { input: { flow, received }, links }: Parents,
): Promise<Example | undefined> {
  const [pair] = await flow.scratch.all(`SELECT parent, child FROM ${links} ORDER BY root, child LIMIT 1`);
  return (
    pair && {
      before: await rowWithId(flow, received, Number(pair[0])),
      after: await rowWithId(flow, output, Number(pair[1])),
    }
  );
}

/** For the fields that it makes or renames. Of one that it only passes on, nothing is said. */
export async function tellWork(
  account: Account,
  place: Place,
  trail: Trail,
  parents: Parents,
  positions: readonly number[],
): Promise<void> {
  const { flow, name, received, passage } = parents.input;
  const { fields } = place.output;
  const [{ stream }] = place.output.links;
  const { words } = flow;
  const { label = "it" } = flow.topology.declarationOf(name) ?? {};
  let example: Example | undefined;
  for (const position of positions) {
    const reads = parents.input.fieldsBehind(stream, position);
    const field = fields[position].name;
    const names = reads.map((read) => received.fields[read].name);
    const isMade = parents.input.makes(stream, position);
    const formula = isMade ? passage.formula?.(position, (read) => received.fields[read].name) : names.at(0);
    if (!isMade && (formula ?? field) === field) continue;
    if (formula === field && names.length === 1) continue;
    const tell = (text: string): void => account.step(place, trail.depth, text);
    if (formula !== undefined && formula === names[0]) {
      tell(`${field} is ${isMade ? "a copy of" : "the new name of"} ${formula}`);
      continue;
    }
    example ??= await exampleOf(place, parents);
    if (!example) return;
    const { before, after } = example;
    const result = words.of(after[position]);
    const isOne = trail.rows.count === 1;
    if (formula !== undefined) {
      const filled = passage.formula?.(position, (read) => words.of(before[read]));
      // A conversion's settings are not told twice.
      const isSaid =
        filled === formula ||
        filled === result ||
        (reads.length === 1 && formula.startsWith(`${names[0]} as `));
      const sum = isSaid ? result : `${filled} = ${result}`;
      tell(
        sum === formula ? `${field} = ${sum}` : `${field} = ${formula}${isOne ? " = " : ", such as "}${sum}`,
      );
    } else if (passage.makes === "anything") {
      tell(
        `${field}${isOne ? " = " : ", such as "}${result}${isOne ? "" : ","} is made by ${label}. Which fields it reads is unknown, so all are followed`,
      );
    } else {
      const values = words.at(received.fields, reads, before);
      tell(
        isOne
          ? `${field} = ${result} is made by ${label}${values && ` from ${values}`}`
          : `${field} is made by ${label}${values && ` from ${listed(names)}`}, such as ${result}${values && ` from ${values}`}`,
      );
    }
    if (passage.replacesNulls) await pointOutDefaults(account, place, trail, parents, position, reads[0]);
  }
}

async function pointOutDefaults(
  account: Account,
  place: Place,
  { opening }: Trail,
  parents: Parents,
  position: number,
  from: number,
): Promise<void> {
  const { flow, received } = parents.input;
  const links = `(FROM ${parents.links} SEMI JOIN (FROM ${received.rows} WHERE ${valueColumn(from)} IS NULL) ON id = parent)`;
  const example = await exampleOf(place, { ...parents, links });
  if (!example || example.after[position] === null) return;
  const count = await flow.scratch.count(`(SELECT DISTINCT child FROM ${links})`);
  const value = flow.words.at(place.output.fields, [position], example.after);
  account.finding(`Default: ${placeName(place)} puts ${value} in place of null in ${countLabel(count)}.`);
  opening?.mark(links, `default ${value}`);
}

/** For the fields that come from the other side of a join or a lookup. */
export async function tellPartner(
  account: Account,
  place: Place,
  { rows, depth }: Trail,
  parents: Parents,
  positions: readonly number[],
): Promise<void> {
  const example = await exampleOf(place, parents);
  if (!example) return;
  const {
    flow: { words },
    received,
    passage,
  } = parents.input;
  const { fields } = place.output;
  const key = words.at(received.fields, passage.decidedBy ?? [], example.before);
  const values = words.at(fields, positions, example.after);
  const partner = `from the partner in ${listed(passage.sources.map(quoted))}`;
  const names = listed(positions.map((position) => fields[position].name));
  account.step(
    place,
    depth,
    rows.count === 1
      ? `${values} ${partner}${key && ` with ${key}`}`
      : `${names} ${partner}, such as ${values}${key && ` for ${key}`}`,
  );
}
