import { reading } from "../../engine/passage";
import type { Explainer, Passage, Search } from "../../engine/passing";
import type { StepFacts } from "../../engine/transform";
import type { Origin } from "../../engine/origin";
import { InspectorError, unlessFaulty } from "../../errors";
import { valueText } from "../../values/cell-text";
import type { Row } from "../../values/value";
import { NearKeys } from "../joins/near-keys";
import { keyFields, nearLabel, whyMissing } from "../joins/partners";
import { keyPositions } from "./keys";
import { defaultsOf, readDatabaseLookup, scanKeys } from "./lookup-options";

/** A larger lookup table is not read for keys that nearly match. */
const MAX_SEARCHED_ROWS = 1_000_000;

/** Says why a Database lookup finds no row, and which key of the table nearly matches. */
export function lookupPassages(step: StepFacts): Passage[] {
  const { settings, context, inputFields } = step;
  const { environment } = context;
  const options = readDatabaseLookup(settings, context);
  const own = { fields: inputFields, positions: keyPositions(options.keys, inputFields) };
  const ownFields = keyFields(own);
  const { timeZone } = environment;
  // Whether trailing zeros count is settled before the table's types are known.
  const blurrer = new NearKeys(ownFields, ownFields, timeZone);
  let near: NearKeys | undefined;
  const added = step.outputFields.slice(inputFields.length);
  const defaults = unlessFaulty(() => defaultsOf(options, added));
  const hasDefaults = (output: Row = []): boolean =>
    defaults?.every(
      (value, at) =>
        valueText(value, timeZone) === valueText(output[inputFields.length + at] ?? null, timeZone),
    ) ?? false;
  const table = options.origin.name.toLowerCase();
  const isStaged = step.staged?.some(
    (target) =>
      target.kind === "table" &&
      (target.table ? target.table.toLowerCase() === table : (target.mentions?.(table) ?? true)),
  );

  const search: Search = {
    keysOf({ row }) {
      const texts = blurrer.textsOf(own.positions.map((position) => row[position]));
      return [blurrer.blurred(texts), `=${JSON.stringify(texts)}`];
    },
    async offer(add) {
      if (isStaged) return;
      let [count, found] = [0, blurrer];
      try {
        await scanKeys(options, MAX_SEARCHED_ROWS + 1, step.signal, ({ fields, rows }) => {
          count += rows.length;
          if (rows.length > 0) found = new NearKeys(ownFields, fields, timeZone);
          for (const row of rows) {
            const texts = blurrer.textsOf(row);
            add(`=${JSON.stringify(texts)}`, () => "");
            add(blurrer.blurred(texts), () =>
              nearLabel(texts, step.words.at(fields, [...fields.keys()], row)),
            );
          }
        });
        if (count <= MAX_SEARCHED_ROWS) near = found;
      } catch (error) {
        // Caches may be all that there is, as in an archive. The reason then says less.
        if (!(error instanceof InspectorError)) throw error;
      }
    },
  };
  const explainer: Explainer = {
    search: options.keys.every(({ condition }) => condition === "=") ? search : undefined,
    readsOutput: true,
    explain({ row, exit, output, rejection = "" }, [nearest, partner]) {
      const isPassed = exit !== undefined && exit.id.kind !== "ERROR";
      const mayPass = !options.dropsUnmatched && !step.handlesErrors;
      // It drops a row for this one cause, but rejects it for any error.
      const isMissed = isPassed
        ? mayPass && added.length > 0 && partner === undefined && hasDefaults(output)
        : exit
          ? /No lookup found|DBL001/.test(rejection)
          : options.dropsUnmatched;
      if (!isMissed) return undefined;
      const ending = whyMissing(own, row, environment, near, nearest);
      const key = step.words.at(inputFields, own.positions, row);
      const taken = isPassed ? step.words.defaults(added, [...added.keys()], defaults ?? []) : "";
      // Without the table's keys, a miss looks like a partner whose values are the defaults.
      const doubt =
        isPassed && !near && !ending ? `, or one that has only ${taken ? "the defaults" : "nulls"}` : "";
      return { text: `No partner in the table ${options.table} for ${key}${ending}${doubt}.${taken}` };
    },
  };
  return [{ ...reading(step, own.positions, true), fills: added.map(({ name }) => name), explainer }];
}

export function lookupOrigin({ settings, context, inputFields }: StepFacts): Origin {
  const { origin, keys, returned } = readDatabaseLookup(settings, context);
  const equal = keys.filter(({ condition }) => condition === "=");
  const positions = keyPositions(equal, inputFields);
  const own = inputFields.map((_, position) => equal[positions.indexOf(position)]?.column);
  return { table: { ...origin, columns: [...own, ...returned.map(({ column }) => column)] } };
}
