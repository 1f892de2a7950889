import { adding, namedBy } from "../../engine/passage";
import { each } from "../../engine/presentation";
import {
  type ConfigureContext,
  type Configured,
  type RunContext,
  type Transform,
  writer,
} from "../../engine/transform";
import { FatalError, InspectorError, messageOf, Refusal } from "../../errors";
import { quoteTable } from "../../formats/database/names";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, newField, requireField } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import { hopDoes } from "../../values/releases";
import { type Row, usable, type Value } from "../../values/value";
import { isRejectable } from "../faults";
import { columnFields } from "../options/settings";
import type { Compute } from "../steps/program";
import { RowPlan } from "../steps/row-plan";
import { type DimensionOptions, readDimension, startOfRun, unknownKey } from "./dimension-options";
import { dimensionUpdater, type Member } from "./dimension-update";
import { allVersionsSql, loadedVersions, QueriedVersions, type VersionFinder } from "./dimension-versions";
import { tableOf } from "./exchanges";
import { changer, columnNamed } from "./result-rows";
import { Source } from "./source";
import { connectionOf, Target } from "./target";
import { GETS_GENERATED_KEYS, MOMENT, TechnicalKeyTable, whyNoKeys } from "./technical-keys";
import { notingRejected, readCommitSize, Transaction } from "./writing";

export const dimensionLookup: Transform = {
  ids: ["DimensionLookup"],
  label: "Dimension lookup/update",
  family: "database",
  exchanges(settings, context) {
    const table = tableOf(settings, context);
    const [keys, attributes] = ["key", "field"].map((tag) =>
      columnFields(settings, `fields/${tag}`, "lookup", "name"),
    );
    const returned = columnFields(settings, "fields/return", "name", "rename");
    if (!settings.flag("update"))
      return { reads: { from: table, columns: [...returned, ...attributes] }, keys };
    return {
      reads: { from: table, columns: returned },
      writes: { to: table, columns: [...keys, ...attributes] },
      keys,
    };
  },
  shows: { Connection: "connection", Table: "table", Keys: each("fields/key", "{lookup} = {name}") },
  newer: { unknown_row_check_disabled: "skipsUnknownRow", ignore_zero_length_validity: "skipsEmptyRanges" },
  nature: (settings) => (settings.flag("update") ? writer(GETS_GENERATED_KEYS) : "reader"),
  passes(step) {
    const written = step.settings.flag("update")
      ? ["fields/field/name", "start_date_field_name", "tkSourceField"]
      : [];
    return [adding(step, namedBy(step, "fields/key/name", "fields/date/name", ...written))];
  },
  storesRows: true,
  configure(settings, context) {
    const options = readDimension(settings, context);
    return (options.updates ? updating : lookingUp)(options, settings, context);
  },
};

function lookingUp(options: DimensionOptions, settings: XmlElement, context: ConfigureContext): Configured {
  const connection = connectionOf(settings, context);
  const { syntax } = connection.dialect;
  const source = new Source(connection, allVersionsSql(options, connection), context);
  const effects = source.effects(false);
  return {
    effects: { ...effects, varies: () => (options.dateField ? effects.varies?.() : "clock") },
    async open(opening) {
      const table = quoteTable(options.schema, options.table, connection);
      const columns = await source.describe(opening, [], `SELECT * FROM ${table} LIMIT 0`);
      const returned = options.attributes.map(({ column, field }): Field => {
        const stored = columnNamed(columns, column, syntax);
        return { ...stored, name: field || stored.name };
      });
      const keyColumns = options.keys.map(({ column }) => columnNamed(columns, column, syntax));
      const isShifted = options.preloads && keyColumns.length > 1 && returned.length > 0;
      const shifted = [...keyColumns.slice(1), ...returned];
      if (isShifted && returned.some(({ type }, at) => type !== shifted[at].type))
        throw new Refusal(`${SHIFTS_VALUES} That is not supported for values of other types.`);

      const { dateField, environment } = options;
      const { inputFields } = opening;
      const mixesDates =
        options.preloads &&
        columnNamed(columns, options.fromColumn, syntax).type === "Timestamp" &&
        (dateField === undefined || inputFields[requireField(inputFields, dateField)].type !== "Timestamp");

      const plan = new MemberPlan(options, inputFields);
      const fields = { key: plan.key, naturalKeys: plan.naturalKeys, attributes: returned };
      plan.row.around = (run, handleRows) =>
        source.use(run, (database) => {
          plan.begin = async () => {
            if (isShifted) run.note(SHIFTS_VALUES);
            const versions: VersionFinder = options.preloads
              ? await loadedVersions(options, fields, keyColumns, database)
              : new QueriedVersions(
                  options,
                  fields,
                  connection,
                  (sql, values) => database.all(sql, values, 1),
                  run,
                );
            return async ({ keys, date }) => {
              const found = await versions.find(keys, date);
              if (found && mixesDates && hopDoes(environment, "failsOnLoadedTimestamps"))
                throw new FatalError("Hop cannot compare a Date with the pre-loaded timestamps.");
              return found ? [found.key, ...found.attributes] : [unknownKey(options, plan.key.type, syntax)];
            };
          };
          return handleRows();
        });
      plan.add(returned);
      return plan.row.step(opening.handlesErrors);
    },
  };
}

const SHIFTS_VALUES =
  'With "Pre-load the cache" and several keys, Hop puts the values of the further keys into the first returned fields.';

function updating(options: DimensionOptions, settings: XmlElement, context: ConfigureContext): Configured {
  const target = new Target(settings, context);
  const commitSize = readCommitSize(settings, context);
  return {
    effects: {
      ...target.effects({ ...options, key: [options.keyColumn] }, whyNoKeys(options.method, target.type)),
      varies: () => (options.method === "uuid" ? "chance" : options.dateField ? undefined : "clock"),
    },
    open({ inputFields, handlesErrors }) {
      const plan = new MemberPlan(options, inputFields);
      plan.row.around = (run, handleRows) => {
        const { connection } = target;
        return Transaction.use({ connection, table: options.table, commitSize }, run, (transaction) => {
          plan.begin = async () => {
            const table = new TechnicalKeyTable(options, connection, transaction, run);
            const update = await dimensionUpdater(options, plan, table, run);
            return async (member) => [await update(member)];
          };
          return handleRows();
        });
      };
      plan.add([], context.transformName);
      return plan.row.step(handlesErrors);
    },
  };
}

type Visit = (member: Member) => Promise<Value[]>;

/** Reads the member from each row. No field leaves as lazily read or trimmed. */
class MemberPlan {
  readonly row: RowPlan;
  readonly key: Field;
  readonly naturalKeys: Field[];
  readonly attributes: Field[];
  /** Called at the first row. No error hop takes a failure of it. */
  begin!: () => Promise<Visit>;
  private readonly fields: Field[];

  constructor(
    private readonly options: DimensionOptions,
    input: readonly Field[],
  ) {
    const { keyName: name, method, environment } = options;
    const row = (this.row = new RowPlan(input));
    row.failures = { code: "ISU001", keepsEdits: true };
    this.fields = input.map((field) => ({ ...field, lazy: undefined }));
    input.forEach((field, position) => {
      const plain = { ...this.fields[position], trim: undefined };
      if (!field.lazy) row.outputs[position] = { ...row.outputs[position], field: plain };
      else
        row.set(
          position,
          row.compute([position], (_, [cell]) => withoutErrorHop(() => usable(cell, field))),
          plain,
        );
    });
    this.naturalKeys = options.keys.map(({ field }) => this.named(field));
    this.attributes = options.updates ? options.attributes.map(({ field }) => this.named(field)) : [];
    if (method === "field")
      this.key = { ...this.named(options.keySourceField), name, trim: undefined, origin: undefined };
    else if (method === "uuid") this.key = { name, type: "String", length: 36 };
    else this.key = { ...newField(name, "Integer", environment), length: 9, precision: 0 };
  }

  /** Adds the technical key and the `returned` fields. `writer` is the transform's name, if it updates. */
  add(returned: readonly Field[], writer?: string): void {
    const { row, naturalKeys, attributes, options } = this;
    const { dateField, environment } = options;
    const extras = [
      dateField,
      options.start === "column_value" ? options.startField : undefined,
      options.method === "field" ? options.keySourceField : undefined,
    ].map((name) => (name === undefined ? undefined : this.named(name)));
    const [toDate, toStart] = extras
      .slice(0, 2)
      .map((field) => changer(field ?? MOMENT, MOMENT, environment));
    const dateOf = (value: Value, run: RunContext): Date => {
      const date = dateField === undefined ? startOfRun(run) : (toDate(value) as Date | null);
      if (date === null) throw new InspectorError(`The date field "${dateField}" is null.`);
      return date;
    };
    const slots = [...extras, ...naturalKeys, ...attributes].map((field) =>
      field ? row.slotOf(this.fields.indexOf(field)) : -1,
    );
    const dateSource = dateField === undefined ? undefined : row.input[requireField(row.input, dateField)];
    let visit: Visit | undefined;
    const compute: Compute<Row> = async ([date, start, ownKey, ...values], _, run) => {
      if (!visit) {
        if (dateSource?.lazy) endRun(lazyFailure(dateSource, "read the date of a dimension"));
        withoutErrorHop(() => dateOf(date, run));
        visit = await this.begin().catch(endRun);
      }
      const keys = values.splice(0, naturalKeys.length);
      return visit({ keys, attributes: values, date: dateOf(date, run), start: toStart(start), ownKey });
    };
    const [reads, work] = writer ? notingRejected(writer, row, slots, compute) : [slots, compute];
    row.addAll([this.key, ...returned], reads, work);
  }

  private named(name: string): Field {
    return this.fields[requireField(this.fields, name)];
  }
}

function endRun(error: unknown): never {
  throw isRejectable(error) ? new FatalError(messageOf(error)) : error;
}

function withoutErrorHop<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    return endRun(error);
  }
}
