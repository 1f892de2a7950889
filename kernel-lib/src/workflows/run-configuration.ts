import { InspectorError, Refusal } from "../errors";
import { member } from "../pipeline/json-file";
import type { Metadata } from "../pipeline/metadata";
import { readRunConfiguration, RUN_CONFIGURATION_KIND } from "../pipeline/run-configuration";

export const WORKFLOW_CONFIGURATION_KIND = "workflow-run-configuration";

/** Gives its name. */
export function requireLocalRun(
  metadata: Metadata,
  of: "pipeline" | "workflow",
  name: string | undefined,
): string {
  if (!name) throw new InspectorError('The setting "Run configuration" is empty.');
  const kind = of === "pipeline" ? RUN_CONFIGURATION_KIND : WORKFLOW_CONFIGURATION_KIND;
  const { engine, settings } = readRunConfiguration(metadata, name, kind);
  if (engine !== "Local")
    throw new Refusal(`The run configuration "${name}" uses the engine ${engine}, which is not supported.`);
  if (of === "workflow" && member(settings, "transactional") === true)
    throw new Refusal(
      `The run configuration "${name}" makes the workflow one transaction, which is not supported.`,
    );
  return name;
}

/** The one that Hop takes where none is named. */
export function defaultWorkflowConfiguration(metadata: Metadata): string | undefined {
  return metadata.names(WORKFLOW_CONFIGURATION_KIND).find((name) => {
    const { content, engine } = readRunConfiguration(metadata.fork(), name, WORKFLOW_CONFIGURATION_KIND);
    return member(content, "defaultSelection") === true && engine === "Local";
  });
}
