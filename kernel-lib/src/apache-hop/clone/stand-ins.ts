import type { Section } from "../../engine/engine";
import type { TransformDefinition } from "../../pipeline/definition";
import { XmlElement } from "../../pipeline/xml";
import { readOnlyName } from "./clone-metadata";
import { type Conduct, isWaiter } from "../effects/conduct";
import { isConnectionSetting } from "../effects/judgement";
import { element, elements, mapTexts, withChildren, type XmlSettings } from "./xml-writer";

export const COPY_NUMBER = "${Internal.Transform.CopyNr}";
const MAX_INTEGER = 2 ** 31 - 1;
const TAKES_HANDED_ROWS = /^(RowsFromResult|Injector|MappingInput)$/i;
const SPILLS = /^(SortRows|GroupBy|BlockingTransform|JoinRows)$/i;
/** Set to fill only a field, they run. On Beam, JSON output opens its file all the same. */
const FILLS_A_FIELD = /^(JsonOutput|EnhancedJsonOutput|AdvancedXMLOutput)$/i;
/** Where Text file input and Excel input write about the lines that they skip. */
const ERROR_FILE_SETTING = /_files_destination_directory$/i;

export const DUMMY = { type: "Dummy" };

export interface Surroundings {
  /** The run's folder, as Hop names it. */
  readonly folder: string;
  /** Where sorts and joins may put their temporary files. */
  readonly spillFolder: string;
  /** The connections that the clone's metadata has under their `readOnlyName`. */
  readonly guarded: ReadonlySet<string>;
  /** On Spark and Beam: what tells the workers' files apart. */
  readonly partName?: string;
}

/** A worker learns its part's name only after it has started. Elsewhere even an empty stream gets its file. */
export function cubeWriter(stem: string, partName?: string): XmlSettings {
  const file = { name: stem + (partName ?? COPY_NUMBER), do_not_open_newfile_init: partName !== undefined };
  return { type: "CubeOutput", file };
}

export function cubeReader(stem: string): XmlSettings {
  return { type: "CubeInput", file: { name: stem + COPY_NUMBER }, limit: 0 };
}

/** It ends its output after those rows, and goes on taking the others. */
export function firstRows(count: number): XmlSettings {
  return { type: "SampleRows", linesrange: count > 0 ? `1..${Math.min(count, MAX_INTEGER)}` : "0" };
}

/** A transform in as many copies and the same partitions as another. */
export function placed(like: TransformDefinition, settings: XmlSettings): XmlElement {
  const placement = like.settings.elements.filter(({ tag }) => /^(copies|partitioning|gui)$/i.test(tag));
  return new XmlElement("transform", [...elements(settings), ...placement], "");
}

/** What runs in a transform's place: itself, without the effects that were not asked for, or a substitute. */
export function standIn(
  transform: TransformDefinition,
  { pipeline, running, write }: Section,
  { held }: Conduct,
  { folder, spillFolder, guarded, partName, feedReader }: Surroundings & { feedReader(): XmlSettings },
): XmlElement {
  const { name, type, settings, distributes: distribute, customDistribution } = transform;
  const substitute = (own: XmlSettings): XmlElement =>
    placed(transform, { name, distribute, custom_distribution: customDistribution, ...own });
  if (takesHandedRows(transform, pipeline.graph.predecessors(name))) return substitute(feedReader());
  if (held.includes(name)) {
    if (emitsNone(transform)) return substitute(firstRows(0));

    const file = `${folder}/held-${pipeline.graph.order.indexOf(name)}-${partName ?? COPY_NUMBER}`;
    const formatter = formatterLike(transform, file);
    return formatter ? withChildren(substitute(formatter), settings.children("fields")) : substitute(DUMMY);
  }

  // A pipeline that a server was sent has no folder, which Hop would look for a child pipeline in.
  const located = mapTexts(settings, (text, tag) =>
    text.replace(
      /\$\{(Internal\.(?:Pipeline\.Filename|Entry\.Current)\.\w+|HOP_PROJECT_NAME)\}/g,
      (reference, variable) =>
        tag === "filename" || variable === "HOP_PROJECT_NAME"
          ? pipeline.variables.resolve(reference)
          : reference,
    ),
  );
  if (write === "all" || write.has(name)) return located;
  if (isWaiter(type)) {
    const awaited = settings
      .children("transforms/transform")
      .filter((entry) => running.has(pipeline.graph.find(entry.text("name") ?? "")?.name ?? ""));
    return awaited.length > 0
      ? withChildren(settings, [new XmlElement("transforms", awaited, "")])
      : substitute(DUMMY);
  }
  if (FILLS_A_FIELD.test(type)) {
    const unused = `${folder}/unused`;
    const file = withChildren(settings.child("file") ?? element("file", {}), [element("name", unused)]);
    return withChildren(located, [file, element("fileName", unused)]);
  }
  if (SPILLS.test(type)) return withChildren(located, [element("directory", spillFolder)]);
  return mapTexts(located, (text, tag) => {
    if (ERROR_FILE_SETTING.test(tag)) return "";
    const connection = isConnectionSetting(tag) ? pipeline.variables.resolveIfPossible(text) : "";
    return guarded.has(connection) ? readOnlyName(connection) : text;
  });
}

/** On Hop it would wait for ever, so the built-in engine makes its rows. */
export function takesHandedRows({ type }: TransformDefinition, predecessors: readonly string[]): boolean {
  return TAKES_HANDED_ROWS.test(type) && predecessors.length === 0;
}

function emitsNone({ type, settings }: TransformDefinition): boolean {
  if (/^RedshiftBulkLoader$/i.test(type)) return !settings.flag("stream_to_s3");
  return /^(SOGIS_VECTOR_WRITER|SparkFileOutput)$/i.test(type);
}

/**
 * Two writers hand the formats of their field list on to the rows. A writer of the same type, with that list and
 * no other setting of theirs, does the same into the run's folder.
 */
function formatterLike({ type, settings }: TransformDefinition, name: string): XmlSettings | undefined {
  if (settings.children("fields/field").length === 0) return undefined;
  const file = { name };
  if (/^TextFileOutput$/i.test(type))
    return { type, file, separator: ";", format: "UNIX", compression: "None" };
  if (/^XMLOutput$/i.test(type)) return { type, file, xml_main_element: "rows", xml_repeat_element: "row" };
  return undefined;
}
