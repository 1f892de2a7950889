import { namedBy, reading } from "../../../engine/passage";
import type { ConfigureContext, OpenContext, RunContext, Step, Transform } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import { UTF_8 } from "../../../values/encoding";
import { appendFields, requireField } from "../../../values/field";
import { lazyFailure } from "../../../values/lazy";
import { hopDoes } from "../../../values/releases";
import { LazyValue } from "../../../values/value";
import { requireText, columnFields } from "../../options/settings";
import { fetchDocument, readsUrls, requireWebUrl, serversInRows } from "../../web/documents";
import { type FileEntry, readFileEntries } from "../files/file-entries";
import { filesRead, filesToRead, statsOf } from "../files/file-list";
import { readsDocuments } from "../files/named-files";
import { detailsShown, SourceColumns } from "../files/source-columns";
import { type JsonColumn, readJsonColumns } from "./json-columns";
import { type JsonPlan, JsonRows } from "./json-rows";

export const jsonInput: Transform = {
  ids: ["JsonInput"],
  label: "JSON input",
  family: "input",
  exchanges(settings) {
    if (settings.flag("IsInFields") && !settings.flag("IsAFile")) return {};
    // A path that ends otherwise than in a member's name may hold any.
    const columns = columnFields(settings, "fields/field", "path", "name").map(({ column, field }) => ({
      column: /(?:\.|\[['"])([^.*[\]'"]+)(?:['"]\])?$/.exec(column)?.[1] ?? "*",
      field,
    }));
    return { reads: { from: "files", columns } };
  },
  nature: readsDocuments,
  opensListedFiles: (settings) => settings.integer("limit", 0) <= 0 && !settings.flag("IsIgnoreEmptyFile"),
  passes(step) {
    const reads = step.settings.flag("IsInFields") ? namedBy(step, "valueField") : [];
    if (reads.length === 0 || !step.settings.flag("removeSourceField")) return [reading(step, reads, true)];
    const columns = step.inputFields.map((_, at) =>
      at === reads[0] ? undefined : at - Number(at > reads[0]),
    );
    const makes = step.outputFields.map((_, at) => (at < columns.length - 1 ? undefined : reads));
    return [{ ...reading(step, reads), columns, makes }];
  },
  configure(settings, context) {
    const fromField = settings.flag("IsInFields");
    const entries = fromField ? [] : readFileEntries(settings, context);
    const columns = readJsonColumns(settings, context, false);
    return {
      effects: {
        reads: () => (readsUrls(settings) ? serversInRows(context) : filesRead(entries)),
        fileDetails: detailsShown(settings),
      },
      open: (opening) => open(settings, entries, columns, context, opening),
    };
  },
};

function open(
  settings: XmlElement,
  entries: readonly FileEntry[],
  textColumns: readonly JsonColumn[],
  context: ConfigureContext,
  { inputFields, handlesErrors }: OpenContext,
): Step {
  const fromField = settings.flag("IsInFields");
  const sourceIndex = fromField
    ? requireField(inputFields, requireText(settings, "valueField", "Select field"))
    : -1;
  const isTyped = inputFields[sourceIndex]?.type === "JSON";
  const plan: JsonPlan = {
    settings,
    columns: isTyped ? readJsonColumns(settings, context, true) : textColumns,
    source: new SourceColumns(settings, context, { neverHidden: true }),
    inputFields,
    sourceIndex,
    removesSource: fromField && settings.flag("removeSourceField"),
    isTyped,
    handlesErrors,
    environment: context.environment,
    keepsNullRows: context.variables.get("HOP_JSON_INPUT_INCLUDE_NULLS")?.toUpperCase() === "Y",
  };
  const passed = plan.removesSource ? inputFields.toSpliced(sourceIndex, 1) : inputFields;

  async function run(running: RunContext): Promise<void> {
    for (const { hint } of plan.columns) if (hint) running.note(hint);
    const reader = new JsonRows(plan, running);
    if (!fromField) {
      await running.input.forEach((row) => {
        if (reader.row)
          throw new InspectorError(
            'More than one row comes in, but "Source is from a previous transform" is off.',
          );
        reader.row = row;
      });
      const paths = await filesToRead(entries, running.note, true);
      // Hop counts its files before it has listed them.
      if (!reader.row && !settings.flag("doNotFailIfNoFile"))
        reader.reject(
          paths.length === 0
            ? "There are no files to read."
            : 'With "Do not raise an error if no files" off, Hop misses even files that exist. Switch it on.',
        );
      for (const path of paths) if (!reader.isFull) await reader.readFile(path);
      return reader.finish();
    }
    async function readNamedFile(path: string): Promise<void> {
      const isExcused = settings.flag("doNotFailIfNoFile") && !(await statsOf(path));
      if (!isExcused || !hopDoes(context.environment, "skipsMissingJson")) return reader.readFile(path);
      running.note(`"${path}" does not exist. Hop goes on without it.`);
    }
    const { name, type } = inputFields[sourceIndex];
    for await (const rows of running.input) {
      for (const row of rows) {
        if (reader.isFull) return;
        const text = (reader.row = row)[sourceIndex];
        if (text instanceof LazyValue) throw lazyFailure(inputFields[sourceIndex], "read JSON from it");
        if (text !== null && (typeof text !== "string" || (type !== "String" && !isTyped))) {
          throw new InspectorError(
            `The field "${name}" is ${type}, but Hop reads JSON only from a String or JSON field.`,
          );
        }
        if (!isTyped && readsUrls(settings)) {
          const body = await fetchDocument(requireWebUrl(text && context.variables.resolve(text)), running);
          await reader.readText(UTF_8.decode(body), `The reply to the URL in "${name}"`);
        } else if (isTyped || !settings.flag("IsAFile")) await reader.readText(text, `The field "${name}"`);
        else await readNamedFile(text ? context.resolvePath(text) : "");
      }
    }
    return reader.finish();
  }
  return {
    fields: appendFields(passed, [...plan.columns.map(({ field }) => field), ...plan.source.fields]),
    run,
  };
}
