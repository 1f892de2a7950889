import { fromNothing, namedBy, reading } from "../../../engine/passage";
import type {
  ConfigureContext,
  DeclaredNature,
  OpenContext,
  RunContext,
  Transform,
} from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import { textFormatter } from "../../../values/convert";
import { type Field, requireField } from "../../../values/field";
import type { Row } from "../../../values/value";
import { findPeer } from "../../options/settings";

/** The text of one field of the incoming rows. `label` is the setting's name in Hop's dialog. */
export function fieldText(
  fields: readonly Field[],
  name: string | undefined,
  label: string,
  { environment }: ConfigureContext,
): (row: Row) => string | null {
  if (!name) throw new InspectorError(`The setting "${label}" is empty.`);
  const index = requireField(fields, name);
  const format = textFormatter(fields[index], environment);
  return (row) => format(row[index]);
}

/** For the readers that take a name in a field as it is. */
export function pathInField(name: string | null, context: ConfigureContext): string {
  if (!name) throw new InspectorError("The file name in the row is empty.");
  if (context.variables.resolve(name) === name) return context.resolvePath(name);
  throw new InspectorError(
    `The file name "${name}" holds a variable, which Hop does not resolve in a field.`,
  );
}

export interface AcceptedFiles {
  readonly fields: readonly Field[];
  forEach(context: RunContext, visit: (path: string, row: Row) => Promise<void>): Promise<void>;
}

/** The option "Accept filenames from previous transform". */
export function acceptedFiles(
  settings: XmlElement,
  context: ConfigureContext,
  opening: OpenContext,
): AcceptedFiles {
  const name = settings.text("accept_transform_name") ?? "";
  const source = findPeer(opening.sources, name);
  if (!source)
    throw new InspectorError(`It is to accept file names from "${name}", but no hop comes from there.`);
  const fields = opening.fieldsFrom(source);
  const nameIn = fieldText(
    fields,
    settings.text("accept_field"),
    "Field in the input to use as filename",
    context,
  );
  return {
    fields,
    forEach: (running, visit) =>
      running.inputFrom(source).forEach((row) => visit(pathInField(nameIn(row), context), row)),
  };
}

/** For a reader that, with a flag, takes its files or documents from the fields that the settings at `paths` name. */
export function readingIf(
  flag: string,
  paths: readonly string[],
  keepsFields: (settings: XmlElement) => boolean = () => true,
): Transform["passes"] {
  return (step) =>
    step.settings.flag(flag)
      ? [reading(step, namedBy(step, ...paths), keepsFields(step.settings))]
      : fromNothing(step);
}

/** Where rows are copied to several hops, Hop counts each copy, and so its row numbers skip. */
export function rowNumberStep(settings: XmlElement, { successors }: OpenContext): number {
  return settings.flag("distribute", true) ? 1 : Math.max(successors.length, 1);
}

/** Hop can list bad lines and missing files in files of their own, which changes no row. */
export function noteUnwrittenErrorFiles(settings: XmlElement, { note }: RunContext): void {
  const folders = ["error_line_files_destination_directory", "line_number_files_destination_directory"];
  if (settings.flag("error_ignored") && folders.some((tag) => settings.text(tag))) {
    note("Hop's error files and files of failing line numbers are not written.");
  }
}

/** For a reader of JSON or XML, which may also stand in a field, or at an address. */
export function readsDocuments(settings: XmlElement): DeclaredNature {
  return settings.flag("IsInFields") && !settings.flag("IsAFile") && !settings.flag("readurl")
    ? "pure"
    : "reader";
}
