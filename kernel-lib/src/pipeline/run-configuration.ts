import { Refusal } from "../errors";
import { describedVariables, member } from "./hop-config";
import type { Metadata } from "./metadata";

/** The variables of a run configuration. Only one for Hop's local engine says how we run. */
export function runConfigurationVariables(metadata: Metadata, name: string): [string, string][] {
  const configuration = metadata.get("pipeline-run-configuration", name);
  const [engine = "Local"] = Object.keys(member(configuration, "engineRunConfiguration") ?? {});
  if (engine !== "Local")
    throw new Refusal(`The run configuration "${name}" uses the engine ${engine}, which is not supported.`);
  return describedVariables({ variables: member(configuration, "configurationVariables") });
}
