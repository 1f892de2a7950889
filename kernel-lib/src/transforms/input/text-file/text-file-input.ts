import type { ConfigureContext, OpenContext, RunContext, Step, Transform } from "../../../engine/transform";
import type { XmlElement } from "../../../pipeline/xml";
import { appendFields, type Field } from "../../../values/field";
import type { Row } from "../../../values/value";
import { filesRead, filesToRead, statsOf } from "../files/file-list";
import { acceptedFiles, noteUnwrittenErrorFiles, readingIf, rowNumberStep } from "../files/named-files";
import { detailsShown } from "../files/source-columns";
import { fieldPrefix, readTextFileOptions, type TextFileOptions } from "./text-file-options";
import { TextFileRows } from "./text-file-rows";

export const textFileInput: Transform = {
  ids: ["TextFileInput2", "TextFileInput"],
  label: "Text file input",
  family: "input",
  exchanges: () => ({ reads: { from: "files", columns: "by order" } }),
  newer: { ignore_fields: "schemaFields", null_if_not_enclosed: "bareIsNull" },
  nature: "reader",
  opensListedFiles: (settings) => settings.integer("limit", 0) <= 0 && !settings.flag("IsIgnoreEmptyFile"),
  passes: readingIf("accept_filenames", ["accept_field"], (settings) =>
    settings.flag("passing_through_fields"),
  ),
  origin: () => ({ columns: "by order", parses: true, places: "line" }),
  configure(settings, context) {
    const options = readTextFileOptions(settings, context);
    return {
      effects: {
        reads: () => filesRead(options.entries),
        fileDetails: detailsShown(settings),
        countsHops: settings.flag("rownum"),
      },
      open: (opening) => open(settings, options, context, opening),
    };
  },
};

async function open(
  settings: XmlElement,
  options: TextFileOptions,
  context: ConfigureContext,
  opening: OpenContext,
): Promise<Step> {
  const accepted = settings.flag("accept_filenames") ? acceptedFiles(settings, context, opening) : undefined;
  const passed = (settings.flag("passing_through_fields") && accepted?.fields) || [];
  const prefix = await fieldPrefix(settings, options);
  const fields = appendFields(passed, [
    ...options.columns.map(({ field }) => ({ ...field, name: prefix + field.name })),
    ...options.errorColumns.map(({ field }) => field),
    ...options.source.fields,
  ]);

  const badFileNames = ["file_error_field", "file_error_message_field"].map((tag) =>
    context.variables.resolve(settings.text(tag)?.trim()),
  );
  const rejectedFields = [...new Set(badFileNames)].flatMap((name): Field[] =>
    name ? [{ name, type: "String" }] : [],
  );

  async function run(running: RunContext): Promise<void> {
    noteUnwrittenErrorFiles(settings, running);
    const reader = new TextFileRows(options, context.environment, running, rowNumberStep(settings, opening));
    const rejected = new Set<string>();
    const outcomes = new Set<"read" | "skipped" | "missing">();
    async function read(path: string, row: Row): Promise<void> {
      const cause = await reader.read(path, row.slice(0, passed.length));
      outcomes.add(cause === undefined ? "read" : (await statsOf(path)) ? "skipped" : "missing");
      if (cause === undefined) return;
      running.note(`${cause} Hop skips this file.`);
      if (!opening.handlesErrors || !badFileNames.some(Boolean) || rejected.has(path)) return;
      rejected.add(path);
      const values = rejectedFields.map(({ name }) => [path, cause][badFileNames.indexOf(name)] ?? null);
      running.output.reject(values, { count: 0, description: path, field: null, code: "ERROR_CODE" });
    }
    if (accepted) {
      await accepted.forEach(running, read);
      if (outcomes.size === 1 && outcomes.has("missing")) context.foundNoFile();
      return;
    }
    for (const path of await filesToRead(options.entries, running.note, options.ignoresErrors))
      await read(path, []);
  }
  return { fields, rejectedFields, run };
}
