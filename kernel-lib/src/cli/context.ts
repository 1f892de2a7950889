import { type Command, InvalidArgumentError, Option } from "commander";
import { InspectorError } from "../errors";
import { type DataFileOptions, dataFormatOf } from "../pipeline/data-file";
import { layerLines, statusLines } from "../protocol/plain-text";
import type { Layer } from "../session/layers/layer";
import { DATA_OPTION_NAMES } from "../session/pipelines/load-options";
import type { Pipeline } from "../session/pipelines/pipeline";
import type { Inspector } from "../session/runs/inspector";
import type { RecordOptions } from "../session/runs/options";
import { type Result, RunError } from "../session/runs/result";
import type { Session } from "../session/session";
import type { RowFormat, Terminal } from "./terminal";

export interface CommandContext {
  readonly session: Session;
  readonly inspector: Inspector;
  readonly terminal: Terminal;
}

export interface CommonOptions extends DataFileOptions {
  project?: string;
  environment?: string;
  param?: Record<string, string>;
  engine: "auto" | "builtin" | "hop";
  runConfig?: string;
  trust?: string[];
  format: RowFormat;
}

/** The options of a call that say what runs it. */
export function engineOptions({ engine, runConfig, trust }: CommonOptions): RecordOptions {
  return { engine, runConfig, ...(trust && { trust }) };
}

export function withCommonOptions(command: Command): Command {
  return command
    .option("--project <dir>", "the project's folder (default: the nearest with a project-config.json)")
    .option("--environment <name>", "an environment that Hop knows, or the path of its file")
    .option("--param <name=value>", "a parameter or variable; repeat it for more", addParameter)
    .addOption(
      new Option("--engine <engine>", "what runs the pipeline")
        .choices(["auto", "builtin", "hop"])
        .default("auto"),
    )
    .option("--run-config <name>", "a run configuration of the project: its variables, Hop Server or Spark")
    .option("--trust <transform>", "a transform that you know to write nothing; repeat it for more", collect)
    .addOption(
      new Option("--format <format>", "how rows are printed").choices(["table", "jsonl"]).default("table"),
    );
}

/** For the commands that also take a data file in the pipeline's place. */
export function withDataOptions(command: Command): Command {
  return command
    .option("--crs <code>", "the EPSG code of geometry that has none")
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

function addParameter(text: string, parameters: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...parameters, [text.slice(0, equals)]: text.slice(equals + 1) };
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function numberArgument(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError("It is not a number.");
  return Number(text);
}

export function load({ inspector }: CommandContext, file: string, options: CommonOptions): Promise<Pipeline> {
  return inspector.loadPipeline(file, {
    ...Object.fromEntries(Object.entries(options).filter(([name]) => DATA_OPTION_NAMES.includes(name))),
    ...(!dataFormatOf(file) && { crs: undefined }),
    project: options.project,
    environment: options.environment,
    parameters: options.param,
  });
}

/** Prints the chosen layers, also those of a run that went wrong, and then how it ended. */
export async function report(
  { terminal }: CommandContext,
  call: Promise<Result>,
  format: RowFormat,
  choose: (layers: Layer[]) => Layer[],
): Promise<Result> {
  const result = await call.catch((error: unknown) =>
    error instanceof RunError ? error.result : Promise.reject(error),
  );
  const { status, layers } = result;
  const printed = status.ending === "cancelled" ? [] : choose(layers);
  await terminal.printRows(printed, format);
  const withId = ({ info }: Layer): string[] =>
    layerLines(info).map((line, index) =>
      index === 0 && info.kind === "cache" ? `${line} · ${info.id}` : line,
    );
  terminal.status([...layers.flatMap(withId), ...statusLines(status)]);
  if (status.ending !== "completed" && status.ending !== "limit") throw new RunError(result);

  // A script would take that text for a value of the field's type. Rejected rows are expected to hold it.
  const lazy = printed.find(({ info }) => info.unconvertedCount && info.stream.kind !== "ERROR");
  if (lazy)
    throw new InspectorError(
      `The rows of "${lazy.stream.transform}" hold values that could not be converted.`,
    );
  return result;
}
