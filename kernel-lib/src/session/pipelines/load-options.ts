import { z } from "zod";
import type { DataFileOptions } from "../../pipeline/data-file";
import { HOP_VERSIONS } from "../../values/releases";
import { countShape, textsShape } from "../checker";

/** The options of `loadPipeline` that plain data can spell. */
export interface SourceOptions extends DataFileOptions {
  /** An undeclared parameter becomes a variable, as in Hop. */
  parameters?: Record<string, string | number | bigint | boolean>;
  /** As a workflow or a parent pipeline would have set them. */
  variables?: Record<string, string | number | bigint | boolean>;
  /** By transform: the path of a data file. */
  inputs?: Record<string, string>;
  /** The project's folder. By default the nearest one above the file with a project-config.json, or else with metadata/ or .git. */
  project?: string;
  /** The name of an environment, or the path of its JSON file. By default Hop's; "" means none. */
  environment?: string;
  /** Prefixes of the pipeline's paths, each with what stands in its place here. */
  paths?: Record<string, string>;
  /** An IANA name. By default this machine's, as for Hop. */
  timeZone?: string;
  /** Such as "de-CH". By default this machine's, as for Hop. */
  locale?: string;
  /** The release whose rows you want, "2.15" to "2.20". By default that of HOP_HOME, or else the one that saved the file. */
  hopVersion?: string;
  /** An empty database for rehearsals: a connection's name or a URL, or those by the connection that each stands in for. */
  sandbox?: string | Record<string, string>;
}

const data = {
  crs: z.custom(
    (value) => typeof value !== "object" && /^(EPSG:)?[1-9]\d{0,8}$/i.test(String(value)),
    'Give an EPSG code, such as 2056 or "EPSG:2056"',
  ),
  layer: z.string(),
  sheet: z.string(),
  encoding: z.string(),
  separator: z.string().regex(/^[^"\r\n]+$/, "Give a character other than a quote or a line break"),
  decimal: z.enum([".", ","]),
  dateOrder: z.enum(["dmy", "mdy"]),
  skipRows: countShape,
  header: z.boolean(),
  x: z.string(),
  y: z.string(),
};

/** The options that only data files have. */
export const DATA_OPTION_NAMES = Object.keys(data);

export const SOURCE_OPTIONS = {
  ...data,
  parameters: textsShape,
  variables: textsShape,
  inputs: z.record(z.string(), z.unknown()),
  project: z.string(),
  environment: z.string(),
  paths: z.record(z.string().min(1), z.string().min(1)),
  timeZone: z.string(),
  locale: z.string(),
  sandbox: z.union([z.string().min(1), z.record(z.string(), z.string().min(1))]),
  hopVersion: z.custom(
    (value) => typeof value === "string" && HOP_VERSIONS.includes(value.replace(/^(\d+\.\d+)\.\d+$/, "$1")),
    `Give one of ${HOP_VERSIONS.map((version) => `"${version}"`).join(", ")}`,
  ),
};
