import { requireSource } from "../../../engine/layouts";
import { InspectorError } from "../../../errors";
import { countLabel } from "../../../protocol/labels";
import { keyPositions } from "../../../transforms/database/keys";
import { readDatabaseLookup, scanKeys } from "../../../transforms/database/lookup-options";
import { keyMaker, keyReader, readLookup } from "../../../transforms/joins/stream-lookup";
import { requireField } from "../../../values/fields";
import type { MapKey } from "../../../system/large-map";
import type { Row } from "../../../values/value";
import { type Explainer, type PassageReader, type Search, unchanged } from "../passage";
import { NearKeys } from "./near-keys";
import { keyFields, nearLabel, partnerExplainer, PartnerFinder, whyMissing } from "./partners";

/** A larger lookup table is not read for keys that nearly match. */
const MAX_SEARCHED_ROWS = 1_000_000;

export const streamLookup: PassageReader = (step) => {
  const { settings, context, inputFields, outputFields } = step;
  const { environment } = context;
  const options = readLookup(settings, context.variables, environment);
  const source = requireSource(step.sources, options.source);
  const fields = step.fieldsFrom(source);
  const other = { source, fields, positions: options.keys.map(({ theirs }) => requireField(fields, theirs)) };
  const own = {
    fields: inputFields,
    positions: options.keys.map((key) => requireField(inputFields, key.own)),
  };
  const added = outputFields.slice(inputFields.length);
  const keyOf = keyMaker(options.index, keyFields(other), added, environment);
  const readers = keyFields(own).map((field, at) =>
    keyReader([field], field.name, keyFields(other)[at], environment),
  );
  const ownKey = (key: Row): MapKey => keyOf(readers.map((read, at) => read([key[at]])));
  const finder = new PartnerFinder(step, { ...own, keyOf: ownKey }, { ...other, keyOf });
  return [
    {
      ...unchanged(step),
      fills: added.map(({ name }) => name),
      explainer: options.keys.length > 0 ? partnerExplainer([finder]) : undefined,
    },
    { sources: [source], match: "lookup" },
  ];
};

export const databaseLookup: PassageReader = (step) => {
  const { settings, context, flow, inputFields } = step;
  const { environment } = context;
  const options = readDatabaseLookup(settings, context);
  const own = { fields: inputFields, positions: keyPositions(options.keys, inputFields) };
  const ownFields = keyFields(own);
  const { timeZone } = environment;
  // Whether trailing zeros count is settled before the table's types are known.
  const blurrer = new NearKeys(ownFields, ownFields, timeZone);
  let near: NearKeys | undefined;

  const search: Search = {
    keysOf: ({ row }) => [blurrer.blurred(blurrer.textsOf(own.positions.map((position) => row[position])))],
    async offer(add) {
      let [count, found] = [0, blurrer];
      try {
        await scanKeys(options, MAX_SEARCHED_ROWS + 1, flow.scratch.signal, ({ fields, rows }) => {
          count += rows.length;
          if (rows.length > 0) found = new NearKeys(ownFields, fields, timeZone);
          for (const row of rows) {
            const texts = blurrer.textsOf(row);
            add(blurrer.blurred(texts), () =>
              nearLabel(texts, flow.words.at(fields, [...fields.keys()], row)),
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
    explain({ row, exit, rejection = "" }, [nearest]) {
      // It drops a row for this one cause, but rejects it for any error.
      if (exit ? !/No lookup found|DBL001/.test(rejection) : !options.dropsUnmatched) return undefined;
      const ending = whyMissing(own, row, environment, near, nearest);
      const key = flow.words.at(inputFields, own.positions, row);
      return { text: `No partner in the table ${options.table} for ${key}${ending}.` };
    },
  };
  return [{ ...unchanged(step), explainer }];
};

export const databaseJoin: PassageReader = (step) => {
  const { settings, flow, inputFields } = step;
  const positions = settings
    .children("parameter/field")
    .map((field) => requireField(inputFields, field.text("name") ?? ""));
  const given = (row: Row): string =>
    positions.length > 0 ? ` for ${flow.words.at(inputFields, positions, row)}` : "";
  const isInner = !settings.flag("outer_join");
  return [
    {
      ...unchanged(step),
      explainer: {
        explain: ({ row, exit }) =>
          isInner && !exit ? { text: `No partner: its query gives no row${given(row)}.` } : undefined,
      },
      multiplies: (row, count) => `Its query gives ${countLabel(count)}${given(row)}.`,
    },
  ];
};
