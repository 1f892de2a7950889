import { requireSource } from "../../../engine/layouts";
import { countLabel, countText } from "../../../protocol/labels";
import { sqlText } from "../../../system/duckdb";
import { inJoinOrder } from "../../../transforms/joins/join-rows";
import { readMergeJoin, type SideOptions } from "../../../transforms/joins/merge-join";
import { readMultiwayJoin } from "../../../transforms/joins/multiway-merge-join";
import { findPeer, textOr } from "../../../transforms/options/settings";
import { rowOrder } from "../../../transforms/rows/row-order";
import { converter } from "../../../values/convert";
import type { Field } from "../../../values/field";
import { indexOfField, requireField } from "../../../values/fields";
import { rowGroupingKey } from "../../../values/grouping-key";
import type { Row } from "../../../values/value";
import { totalCount } from "../flow";
import { Inlet } from "../inlet";
import { type Passage, type PassageReader, placedAt, rowsFrom, type StepFacts } from "../passage";
import { listed, quoted } from "../words";
import { keyFields, partnerExplainer, PartnerFinder, type PartnerSource } from "./partners";

export const mergeJoin: PassageReader = (step) => sortedJoin(step, readMergeJoin(step.settings));

export const multiwayJoin: PassageReader = (step) => {
  const { sources, keyLists, isOuter } = readMultiwayJoin(step.settings);
  const sides = sources.map((source, index) => ({
    source,
    keyNames: keyLists[index],
    keepsUnmatched: isOuter,
  }));
  return sortedJoin(
    step,
    sides.filter(({ source }) => findPeer(step.sources, source)),
  );
};

interface Side extends PartnerSource {
  readonly offset: number;
  readonly keepsUnmatched: boolean;
  /** A key in the types that the join compares in. */
  convert(key: Row): Row;
}

function sortedJoin(step: StepFacts, options: readonly SideOptions[]): Passage[] {
  const { environment } = step.context;
  const keyCount = Math.min(...options.map(({ keyNames }) => keyNames.length));
  const inputs = options.map(({ source, keyNames, keepsUnmatched }) => {
    const fields = step.fieldsFrom(source);
    const positions = keyNames.slice(0, keyCount).map((name) => requireField(fields, name));
    return { source: requireSource(step.sources, source), fields, positions, keepsUnmatched };
  });
  // The first input's fields decide, except that an Integer is compared with a Number as a Number.
  const compared = keyFields(inputs[0]).map((field, index) => {
    const number = inputs.map((input) => keyFields(input)[index]).find(({ type }) => type === "Number");
    return field.type === "Integer" && number ? number : field;
  });
  const keyOf = rowGroupingKey(compared, [...compared.keys()], environment);
  const sides = inputs.map((input, index): Side => {
    const converters = keyFields(input).map((field, at) =>
      field.type === compared[at].type ? undefined : converter(field, compared[at], environment),
    );
    const convert = (key: Row): Row =>
      key.map((value, at) => (converters[at] ? converters[at](value) : value));
    const offset = inputs.slice(0, index).reduce((width, { fields }) => width + fields.length, 0);
    return { ...input, offset, convert, keyOf: (key) => keyOf(convert(key)) };
  });

  let disorder: Promise<string[]> | undefined;
  const findDisorder = async (): Promise<string[]> =>
    (await Promise.all(sides.map((side) => disorderOf(step, side, compared)))).flat();
  const isBlank = ({ offset }: Side, positions: readonly number[]): string =>
    `(${["true", ...positions.map((position) => `c${offset + position} IS NULL`)].join(" AND ")})`;

  return sides.map((side): Passage => {
    const others = sides.filter((other) => other !== side);
    const names = listed(others.map(({ source }) => quoted(source)));
    const keyText = (row: Row): string => step.flow.words.at(side.fields, side.positions, row);
    const finders = others.map((other) => new PartnerFinder(step, side, other));
    const filled = others.flatMap(({ offset, fields }) =>
      step.outputFields.slice(offset, offset + fields.length),
    );
    const nullKeys = others.map((other) => isBlank(other, other.positions)).join(" AND ") || "true";
    return {
      sources: [side.source],
      match: "values",
      columns: placedAt(side.fields, side.offset),
      // The nulls that an outer join fills in are not this side's row of nulls.
      outputs: others.some((other) => other.keepsUnmatched)
        ? `NOT ${isBlank(side, [...side.fields.keys()])} OR ${nullKeys}`
        : undefined,
      repeats: true,
      fills: side.keepsUnmatched ? filled.map(({ name }) => name) : undefined,
      explainer: partnerExplainer(finders, async ({ row, exit }) => {
        if (exit) return undefined;
        const faults = await (disorder ??= findDisorder());
        return faults.length > 0
          ? `${names} has a partner for ${keyText(row)}, but ${listed(faults)}.`
          : undefined;
      }),
      multiplies: (row, count) => `${keyText(row)} has ${countLabel(count, "partner")} in ${names}.`,
    };
  });
}

/** Words on the first row of a side that comes too late, if there is one. */
async function disorderOf(step: StepFacts, side: Side, compared: readonly Field[]): Promise<string[]> {
  const { environment } = step.context;
  const [fields, indexes] = [keyFields(side), [...compared.keys()]];
  const order = rowOrder({ fields: compared, indexes }, environment);
  const ownOrder = rowOrder({ fields, indexes }, environment);
  const text = (key: Row): string => step.flow.words.at(fields, indexes, key);
  let previous: { key: Row; copy: number } | undefined;
  for (const link of Inlet.into(step.flow, step.name, [side.source]).links) {
    let id = link.stream.first;
    for await (const keys of link.stream.scan(side.positions)) {
      for (const key of keys) {
        if (!link.carries(id++)) continue;
        if (previous?.copy === link.toCopy && order(side.convert(previous.key), side.convert(key)) > 0) {
          const types = compared.filter(({ type }, at) => type !== fields[at].type).map(({ type }) => type);
          const asWhat =
            types.length > 0 ? `in the type ${listed(types)}` : "in the order of the first input";
          const how = ownOrder(previous.key, key) > 0 ? "by the key" : `as the join compares keys, ${asWhat}`;
          return [
            `the rows of ${quoted(side.source)} are not sorted ${how} (for instance, ${text(key)} comes after ${text(previous.key)})`,
          ];
        }
        previous = { key, copy: link.toCopy };
      }
    }
  }
  return [];
}

export const joinRows: PassageReader = ({ name, settings, flow, sources, fieldsFrom }) => {
  const ordered = inJoinOrder(sources, settings.text("main"));
  const countOf = (source: string): number => totalCount(flow.linksBetween(source, name));
  return ordered.map((source, index): Passage => {
    const others = ordered.filter((other) => other !== source);
    const empty = others.find((other) => countOf(other) === 0);
    const text = empty
      ? `${quoted(empty)} gives no row to join it with.`
      : `The join's condition holds with no row of ${listed(others.map((other) => rowsFrom({ flow, name }, other)))}.`;
    const offset = ordered.slice(0, index).reduce((width, before) => width + fieldsFrom(before).length, 0);
    return {
      sources: [source],
      match: "values",
      columns: placedAt(fieldsFrom(source), offset),
      repeats: true,
      explainer: { explain: ({ exit }) => (exit ? undefined : { text }) },
      multiplies: (_, count) =>
        `It is joined with ${countText(count)} rows of ${listed(others.map(quoted))}.`,
    };
  });
};

/** Each row of both inputs comes out in turn, alone or merged with its twin. */
export const mergeRows: PassageReader = ({ settings, sources, outputFields }) => {
  const flag = indexOfField(outputFields, textOr(settings, "flag_field", ""));
  return Object.entries({ reference: "new", compare: "deleted" }).map(([setting, foreign]) => ({
    sources: [requireSource(sources, textOr(settings, setting, ""))],
    match: flag < 0 ? "unknown" : "order",
    outputs: flag < 0 ? undefined : `c${flag}::VARCHAR <> ${sqlText(foreign)}`,
  }));
};
