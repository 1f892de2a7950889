import type { ConfigureContext, OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { constants } from "../../system/disk";
import { appendFields, type Field, newField } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { counterField } from "../options/added-fields";
import {
  type EntryKinds,
  entryKindsNamed,
  type FileEntry,
  losesEveryOther,
  readFileEntries,
} from "./files/file-entries";
import { fileFacts } from "./files/file-facts";
import { filesRead, filesToRead, isAllowed, listFiles, type Listing, logSource } from "./files/file-list";
import { fieldText, readingIf } from "./files/named-files";

export const getFileNames: Transform = {
  ids: ["GetFileNames"],
  label: "Get file names",
  family: "file",
  exchanges: () => ({}),
  nature: "reader",
  opensListedFiles: (settings) =>
    settings.integer("limit", 0) <= 0 && settings.text("filter/filterfiletype") === "only_files",
  passes: readingIf("filefield", ["filename_Field", "wildcard_Field", "exclude_wildcard_Field"]),
  configure(settings, context) {
    const kinds = entryKindsNamed(settings.text("filter/filterfiletype"));
    const entries = settings.flag("filefield")
      ? undefined
      : readFileEntries(settings, context, { kinds, losesLine: losesEveryOther });
    return {
      effects: { reads: () => filesRead(entries ?? []), fileDetails: ["path", "time", "access"] },
      open: (opening) =>
        open(settings, entries ?? entryOfRow(settings, kinds, context, opening), context, opening),
    };
  },
};

type EntriesOfRow = (row: Row) => FileEntry[];

function entryOfRow(
  settings: XmlElement,
  kinds: EntryKinds,
  context: ConfigureContext,
  { inputFields }: OpenContext,
): EntriesOfRow {
  const nameIn = fieldText(inputFields, settings.text("filename_Field"), "Get filename from field", context);
  const [wildcardIn, exclusionIn] = ["wildcard_Field", "exclude_wildcard_Field"].map((tag) => {
    const textIn = settings.text(tag) ? fieldText(inputFields, settings.text(tag), tag, context) : undefined;
    return (row: Row) => context.variables.resolve(textIn?.(row) ?? undefined);
  });
  const subfolders = settings.flag("dynamic_include_subfolders");
  return (row) => {
    const name = nameIn(row);
    if (!name) return [];
    const path = context.resolvePath(name);
    return [
      { path, wildcard: wildcardIn(row), exclusion: exclusionIn(row), required: false, subfolders, kinds },
    ];
  };
}

function open(
  settings: XmlElement,
  entries: FileEntry[] | EntriesOfRow,
  context: ConfigureContext,
  { inputFields, handlesErrors }: OpenContext,
): Step {
  const { environment, variables } = context;
  const passed = Array.isArray(entries) ? [] : inputFields;
  const numberName = settings.flag("rownum") ? variables.resolve(settings.text("rownum_field")) : undefined;
  const added: Field[] = [
    ...["filename", "short_filename", "path", "type"].map((name): Field => ({
      name,
      type: "String",
      length: 500,
    })),
    ...["exists", "ishidden", "isreadable", "iswriteable"].map((name) => newField(name, "Boolean")),
    newField("lastmodifiedtime", "Date"),
    newField("size", "Integer", environment),
    ...["extension", "uri", "rooturi"].map((name) => newField(name, "String")),
    ...(numberName ? [counterField(numberName, environment)] : []),
  ];
  const limit = settings.integer("limit", 0);
  const toleratesNone = settings.flag("doNotFailIfNoFile");

  async function run({ input, output, note }: RunContext): Promise<void> {
    let count = 0;
    const isFull = (): boolean => limit > 0 && count >= limit;
    async function emit(paths: readonly string[], row: Row): Promise<void> {
      for (const path of paths) {
        if (isFull()) return;
        count++;
        output.put([...row, ...(await valuesOf(path)), ...(numberName ? [BigInt(count)] : [])]);
        if (output.full) await output.flush();
      }
    }
    function reportNone({ gaps }: Listing, row: Row): void {
      const description = ["There are no files.", ...gaps.map(({ cause }) => cause)].join(" ");
      if (!settings.flag("raiseAnExceptionIfNoFile")) note(description);
      else if (handlesErrors) output.reject(row, { description, field: null, code: "GetFilenames001" });
      else throw new InspectorError(description);
    }

    if (Array.isArray(entries)) {
      const listing = await listFiles(entries);
      if (listing.paths.length === 0 && !toleratesNone) return reportNone(listing, []);
      return emit(await filesToRead(entries, note), []);
    }
    let hasRows = false;
    for await (const rows of input) {
      hasRows = true;
      for (const row of rows) {
        const listing = await listFiles(entries(row));
        for (const path of [...listing.paths, ...listing.folders]) logSource(path, context);
        if (listing.paths.length === 0 && !toleratesNone) reportNone(listing, row);
        await emit(listing.paths, row);
        if (isFull()) return;
      }
    }
    if (hasRows && count === 0) context.foundNoFile();
  }
  return { fields: appendFields(passed, added), rejectedFields: passed, run };
}

async function valuesOf(path: string): Promise<Value[]> {
  const facts = await fileFacts(path);
  return [
    ...[facts.name, facts.shortName, facts.folder, facts.isFolder ? "folder" : "file", true, facts.hidden],
    await isAllowed(path, constants.R_OK),
    await isAllowed(path, constants.W_OK),
    ...[facts.modified, facts.isFolder ? null : facts.size, facts.extension, facts.uri, facts.rootUri],
  ];
}
