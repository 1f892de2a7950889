import { parse } from "node:path";
import { InspectorError, messageOf, withContext } from "../errors";
import { readFileSync, statSync } from "../system/disk";
import { describeFileError } from "../system/file-errors";
import { type PipelineDefinition, readDefinition } from "./definition";
import { parseXml, type XmlElement } from "./xml";

const MAX_PIPELINE_BYTES = 64 * 1024 * 1024;

export interface PipelineFile {
  readonly root: XmlElement;
  readonly definition: PipelineDefinition;
}

export function readPipelineFile(file: string): PipelineFile {
  const root = readHopXml(file, "pipeline");
  return withContext(file, () => ({ root, definition: readDefinition(root, parse(file).name) }));
}

export function readHopXml(file: string, kind: "pipeline" | "workflow"): XmlElement {
  const bytes = readBytes(file, kind);
  return withContext(file, () => parsePipelineXml(bytes));
}

function readBytes(file: string, kind: string): Buffer {
  try {
    if (statSync(file).size <= MAX_PIPELINE_BYTES) return readFileSync(file);
  } catch (error) {
    throw new InspectorError(`The ${kind} ${describeFileError(error, file)}`);
  }
  throw new InspectorError(`${file} is larger than 64 MiB, the limit for a ${kind} file.`);
}

export function xmlText(bytes: Buffer): string {
  return new TextDecoder(declaredEncoding(bytes), { fatal: true }).decode(bytes);
}

export function parsePipelineXml(bytes: Buffer): XmlElement {
  try {
    return parseXml(xmlText(bytes));
  } catch (error) {
    throw new InspectorError(`This is not readable XML: ${messageOf(error).replace(/\.?$/, ".")}`);
  }
}

/** An XML file names its own encoding, by a byte-order mark or in its declaration. */
export function declaredEncoding(bytes: Buffer): string {
  const start = bytes.toString("latin1", 0, 200);
  if (start.startsWith("\xff\xfe")) return "utf-16le";
  if (start.startsWith("\xfe\xff")) return "utf-16be";
  return /^<\?xml[^>]*encoding=["']([\w.-]+)/.exec(start)?.[1] ?? "utf-8";
}
