import { createHash } from "node:crypto";
import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { InspectorError, Refusal } from "../../../errors";
import { localCopy, statusOf } from "../../../formats/vfs/files";
import { isUri } from "../../../pipeline/uris";
import { createReadStream, readFile } from "../../../system/disk";
import { describeFileError, errorCode } from "../../../system/file-errors";
import type { ValueType } from "../../../values/field";
import { lazyFailure } from "../../../values/lazy";
import type { Value } from "../../../values/value";
import { createChecksum, type Digest, hashId } from "../digests";
import { type Calculation, type Calculations, giving, unlessNull } from "./calculation";

const SNIFFED_BYTES = 4096;

/** A function of the file that A names. Hop gives `otherwise` for a file that it cannot read, unless `isStrict`. */
function ofFile(
  type: ValueType,
  otherwise: Value,
  compute: (path: string) => Promise<Value>,
  isStrict = false,
): Calculation {
  return giving(type, ({ a, context, failsWithoutFile }) => {
    const readName = a.field.lazy ? unlessNull([a], a.required("String")) : a.plainText();
    if (a.field.lazy && compute !== encodingOf) {
      // Hop looks for a file that is named after the memory address of the cell.
      const cell = a.raw();
      return (row) => {
        if (cell(row) !== null && failsWithoutFile) throw lazyFailure(a.field, "find the file that it names");
        context.environment.onLazyEffect?.(a.field, "does not find the file that it names");
        return otherwise;
      };
    }
    return (row) => {
      const name = readName(row) as string | null;
      return name === null ? otherwise : computeFor(name);
    };
    async function computeFor(name: string): Promise<Value> {
      const path = context.resolvePath(name);
      try {
        // For a URI that is not there, this fails as for any missing file.
        return await compute(isUri(path) && (await statusOf(path)) ? await localCopy(path) : path);
      } catch (error) {
        const code = errorCode(error);
        if (!code) throw error;
        if (!(code === "ENOENT" || code === "ENOTDIR" ? failsWithoutFile : isStrict)) return otherwise;
        throw new InspectorError(describeFileError(error, path));
      }
    }
  });
}

async function digestFile<T>(path: string, sum: Digest<T>): Promise<T> {
  for await (const chunk of createReadStream(path)) sum.update(chunk as Buffer);
  return sum.digest();
}

const hash = (algorithm: string): Calculation =>
  ofFile("String", null, async (path) =>
    (await digestFile<Buffer>(path, createHash(hashId(algorithm)))).toString("hex"),
  );

const checksum = (algorithm: "CRC32" | "ADLER32"): Calculation =>
  ofFile("Integer", 0n, (path) => digestFile(path, createChecksum(algorithm)));

function markedEncoding([first, second]: Uint8Array): string | undefined {
  if (first === 0xff && second === 0xfe) return "UTF-16LE";
  return first === 0xfe && second === 0xff ? "UTF-16BE" : undefined;
}

/** Hop calls anything beyond ASCII UTF-8, its own default, and does not look at the last six bytes. */
async function encodingOf(path: string): Promise<string> {
  const start = await buffer(createReadStream(path, { end: SNIFFED_BYTES - 7 }));
  return markedEncoding(start) ?? (start.some((byte) => byte > 0x7f) ? "UTF-8" : "US-ASCII");
}

async function isWellFormed(bytes: Uint8Array): Promise<boolean> {
  const { SaxesParser } = await import("saxes");
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([^"']*)/.exec(
    Buffer.from(bytes.subarray(0, 200)).toString("latin1"),
  );
  const encoding = markedEncoding(bytes) ?? declared?.[1] ?? "UTF-8";
  if (/^utf-8$/i.test(encoding) && !isUtf8(bytes)) return false;
  const parser = new SaxesParser();
  parser.on("doctype", (doctype) => {
    if (doctype.includes("[")) throw new Refusal("Checking XML with an internal DTD is not supported.");
  });
  try {
    parser.write(new TextDecoder(encoding).decode(bytes)).close();
    return true;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return false;
  }
}

export const FILES: Calculations = {
  CRC32: checksum("CRC32"),
  ADLER32: checksum("ADLER32"),
  ...Object.fromEntries(
    ["MD5", "SHA1", "SHA256", "SHA384", "SHA512"].map((algorithm) => [algorithm, hash(algorithm)]),
  ),
  LOAD_FILE_CONTENT_BINARY: ofFile(
    "Binary",
    null,
    async (path) => new Uint8Array(await readFile(path)),
    true,
  ),
  GET_FILE_ENCODING: ofFile("String", null, encodingOf, true),
  CHECK_XML_FILE_WELL_FORMED: ofFile("Boolean", false, async (path) => isWellFormed(await readFile(path))),
  CHECK_XML_WELL_FORMED: giving("Boolean", ({ a }) => {
    const read = a.type === "String" || a.type === "Binary" ? a.as("Binary") : () => null;
    return (row) => {
      const bytes = read(row);
      return bytes !== null && isWellFormed(bytes);
    };
  }),
};
