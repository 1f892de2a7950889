import { type Command, InvalidArgumentError, Option } from "commander";
import type { ScratchOption } from "../pipeline/load";
import type { SourceOptions } from "../session/pipelines/load-options";
import type { RecordOptions } from "../session/runs/options";
import type { RowFormat } from "./terminal";

export interface CommonOptions extends Omit<SourceOptions, "paths" | "parameters" | "variables" | "inputs"> {
  path?: Record<string, string>;
  param?: Record<string, string>;
  rows?: Record<string, string>;
  engine: "auto" | "builtin" | "hop";
  runConfig?: string;
  trust?: string[];
  action?: string[];
  round?: number;
  format: RowFormat;
  /** By field: the values of which it must have one. */
  where?: Record<string, string[]>;
  output?: string;
  /** Of the commands that run something. */
  timeout?: number;
}

/** The options that every call which captures rows takes. */
export function recordOptions({ engine, runConfig, trust, timeout, crs }: CommonOptions): RecordOptions {
  return { engine, runConfig, trust, timeout, crs };
}

/** For a command that loads pipelines and runs none. */
export function withLoadOptions(command: Command): Command {
  return withOutputOptions(command)
    .option(
      "--project <dir>",
      "the project's folder (default: the nearest with a project-config.json, metadata/ or .git)",
    )
    .option("--environment <name>", "an environment that Hop knows, or the path of its file")
    .option(
      "--hop-version <release>",
      "whose rows to give: 2.15 to 2.20 (default: that of HOP_HOME, or the file's)",
    )
    .option(
      "--path <from=to>",
      "a prefix of the pipeline's paths, and what stands in its place here; repeat it for more",
      assignments("FROM=TO"),
    )
    .option("--param <name=value>", "a parameter or variable; repeat it for more", assignments("NAME=VALUE"))
    .option(
      "--rows <transform=file>",
      "a data file in place of a transform's output; repeat it for more",
      addRows,
    )
    .option("--time-zone <zone>", "such as Europe/Zurich (default: this machine's)")
    .option("--locale <locale>", "such as de-CH (default: this machine's)");
}

export function withOutputOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--format <format>", "how rows are printed").choices(["table", "jsonl"]).default("table"),
    )
    .option(
      "--output <file>",
      "write to this file instead; rows as .csv, .xlsx, .jsonl, .parquet, .gpkg, .geojson or .fgb",
    );
}

export function withCommonOptions(command: Command): Command {
  return withLoadOptions(command)
    .addOption(
      new Option("--engine <engine>", "what runs the pipeline")
        .choices(["auto", "builtin", "hop"])
        .default("auto"),
    )
    .option("--run-config <name>", "a run configuration of the project: its variables, Hop Server or Spark")
    .option(
      "--sandbox <[connection=]scratch>",
      "an empty database for rehearsals, by its connection or URL; repeat it for more",
      addScratch,
    )
    .option("--trust <transform>", "a transform that you know to write nothing; repeat it for more", collect)
    .option(
      "--action <name>",
      "for a workflow: the action whose pipeline is meant; repeat it to go through Workflow actions",
      collect,
    )
    .option(
      "--round <number>",
      "which run of that action, in a loop or for every result row (default: 1)",
      numberArgument,
    )
    .option("--where <field=value>", "only the rows with this value; repeat it for more", addCondition);
}

export function withCrsOption(command: Command): Command {
  return command.option("--crs <code>", "the EPSG code of geometry that has none");
}

/** For the commands that also take a data file in the pipeline's place. */
export function withDataOptions(command: Command): Command {
  return withCrsOption(command)
    .optionsGroup("Options for a data file:")
    .option("--layer <name>", "in a GeoPackage or a File Geodatabase that has several")
    .option("--sheet <name>", "in a workbook that has several")
    .option("--encoding <name>", "such as windows-1252, for text that is not UTF-8")
    .option("--separator <character>", "between the cells of a CSV file")
    .option("--decimal <mark>", "a full stop or a comma: whether 1.234 is a fraction or a thousand")
    .option("--date-order <order>", "dmy or mdy: whether 01/02/2024 is in February or in January")
    .option("--skip-rows <count>", "how many rows stand above the table", numberArgument)
    .option("--header", "the table's first row names its columns")
    .option("--no-header", "the table's first row is data")
    .option("--x <column>", "the column with the easting or the longitude")
    .option("--y <column>", "the column with the northing or the latitude")
    .optionsGroup("Options:");
}

function assignments(
  form: string,
): (text: string, earlier?: Record<string, string>) => Record<string, string> {
  return (text, earlier) => ({ ...earlier, ...assignmentArgument(text, form) });
}

/** A URL may hold "=" too. */
function addScratch(text: string, known: ScratchOption = {}): ScratchOption {
  if (!/^[^=:]+=/.test(text)) return text;
  return { ...(typeof known === "string" ? {} : known), ...assignmentArgument(text, "CONNECTION=SCRATCH") };
}

function addCondition(text: string, where: Record<string, string[]> = {}): Record<string, string[]> {
  const [[field, value]] = Object.entries(assignmentArgument(text, "FIELD=VALUE"));
  return { ...where, [field]: [...(Object.hasOwn(where, field) ? where[field] : []), value] };
}

/** A transform's name may hold "=", as a filter's often does. */
function addRows(text: string, rows: Record<string, string> = {}): Record<string, string> {
  const equals = text.lastIndexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as TRANSFORM=FILE.");
  return { ...rows, [text.slice(0, equals)]: text.slice(equals + 1) };
}

/** `form` is how the help spells it. */
export function assignmentArgument(text: string, form: string): Record<string, string> {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError(`Write it as ${form}.`);
  return { [text.slice(0, equals)]: text.slice(equals + 1) };
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function numberArgument(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError("It is not a number.");
  return Number(text);
}
