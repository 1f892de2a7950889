import { InspectorError } from "../errors";
import type { HopCondition } from "../protocol/workflow";
import type { XmlElement } from "./xml";

export interface ActionDefinition {
  readonly name: string;
  /** Hop's plugin id. */
  readonly type: string;
  /** The whole `<action>` element. */
  readonly settings: XmlElement;
  /** Whether the actions after it start side by side. */
  readonly isParallel: boolean;
}

export interface ActionHop {
  readonly from: ActionDefinition;
  readonly to: ActionDefinition;
  readonly enabled: boolean;
  readonly condition: HopCondition;
}

/** The actions of a `.hwf` file. Hops are followed in their order. */
export interface WorkflowDefinition {
  readonly actions: readonly ActionDefinition[];
  readonly hops: readonly ActionHop[];
}

export function isWorkflowFile(file: string): boolean {
  return /\.hwf$/i.test(file);
}

export function readActions(root: XmlElement): WorkflowDefinition {
  if (root.tag !== "workflow")
    throw new InspectorError(`This is no Hop workflow: its root element is <${root.tag}>.`);
  const actions = root.children("actions/action").map((settings) => ({
    name: settings.text("name") ?? "",
    type: settings.text("type") ?? "",
    settings,
    isParallel: settings.flag("parallel"),
  }));
  const hops = root.children("hops/hop").flatMap((hop): ActionHop[] => {
    const [from, to] = ["from", "to"].map((tag) => actionNamed(actions, hop.text(tag) ?? ""));
    const condition = hop.flag("unconditional")
      ? "always"
      : hop.flag("evaluation", true)
        ? "success"
        : "failure";
    return from && to ? [{ from, to, enabled: hop.flag("enabled", true), condition }] : [];
  });
  return { actions, hops };
}

/** Like Hop, ignores case where it must. */
export function actionNamed(
  actions: readonly ActionDefinition[],
  name: string,
): ActionDefinition | undefined {
  return (
    actions.find((action) => action.name === name) ??
    actions.find((action) => action.name.toLowerCase() === name.toLowerCase())
  );
}

export function hopsFrom({ hops }: WorkflowDefinition, action: ActionDefinition): ActionHop[] {
  return hops.filter(({ from, enabled }) => enabled && from === action);
}
