import { type Code, codeText, literal } from "./cell-code";
import type { Selector } from "./graph-streams";

/** Whether databases and services are asked, or their newest recordings stand in for them. */
export type Sources = "live" | "recorded";

export interface ActionOptions {
  mode?: "first" | "last" | "random";
  size?: number;
  seed?: number;
  sources?: Sources;
  geometryField?: string;
  from?: string;
  to?: string;
  caches?: string[];
  write?: string[];
  trust?: string[];
  engine?: "builtin" | "hop";
  timeout?: number;
}

/** One call of the API without its pipeline. The same value is run and turned into a cell. */
export interface PipelineAction {
  call: "inspect" | "record" | "replay" | "rehearse" | "run";
  /** A recording without them takes every stream. */
  streams?: Selector[];
  options: ActionOptions;
}

export function writes({ call, options }: PipelineAction): boolean {
  return call === "run" || Boolean(options.write?.length);
}

export function actionCode(load: Code, { call, streams, options }: PipelineAction): Code {
  const hasOptions = Object.values(options).some((value) => value !== undefined);
  const choice = streams?.length === 1 ? streams[0] : streams;
  const rest = [
    ...((call === "inspect" || call === "record") && (choice || hasOptions) ? [choice] : []),
    ...(hasOptions ? [options] : []),
  ];
  // How long its paths are depends on the notebook that gets the cell.
  const isShort = codeText(load, () => "").length + literal(rest).length < 60;
  const [open, comma, close] = isShort ? ["(", ", ", ")"] : ["(\n  ", ",\n  ", ",\n)"];
  return [call + open, load, ...rest.map((value) => comma + literal(value)), close].flat();
}
