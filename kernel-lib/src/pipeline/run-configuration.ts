import { Refusal } from "../errors";
import { describedVariables } from "./hop-config";
import { member, text } from "./json-file";
import type { Metadata } from "./metadata";
import { Variables } from "./variables";

export const RUN_CONFIGURATION_KIND = "pipeline-run-configuration";

export interface RunConfiguration {
  readonly name: string;
  readonly content: unknown;
  /** Hop's plugin id, such as "Local" or "Remote". */
  readonly engine: string;
  /** The engine's own settings. */
  readonly settings: unknown;
}

export function readRunConfiguration(
  metadata: Metadata,
  name: string,
  kind = RUN_CONFIGURATION_KIND,
): RunConfiguration {
  const content = metadata.get(kind, name);
  const [[engine, settings] = ["Local", {}]] = Object.entries(
    member(content, "engineRunConfiguration") ?? {},
  );
  return { name, content, engine, settings };
}

/** With those of the configuration that a remote one has its server use. */
export function runConfigurationVariables(metadata: Metadata, name: string): [string, string][] {
  const variablesOf = ({ content }: RunConfiguration): [string, string][] =>
    describedVariables({ variables: member(content, "configurationVariables") });
  const own = readRunConfiguration(metadata, name);
  const inner = own.engine === "Remote" ? text(own.settings, "run_config") : undefined;
  if (!inner || Variables.namesIn(inner).length > 0) return variablesOf(own);
  return [...variablesOf(readRunConfiguration(metadata, inner)), ...variablesOf(own)];
}

export function requireLocalEngine(metadata: Metadata, name: string): void {
  const { engine } = readRunConfiguration(metadata, name);
  if (engine !== "Local")
    throw new Refusal(`The run configuration "${name}" uses the engine ${engine}, which is not supported.`);
}
