import { InspectorError } from "../errors";
import type { XmlElement } from "./xml";

export interface TransformDefinition {
  readonly name: string;
  /** Hop's plugin id. */
  readonly type: string;
  /** The whole `<transform>` element. */
  readonly settings: XmlElement;
  /** May hold variables. */
  readonly copies: string;
  /** Whether rows take turns among the outgoing hops; otherwise each hop gets all. */
  readonly distributes: boolean;
  readonly customDistribution?: string;
  readonly partitioned: boolean;
  readonly errorHandling?: ErrorHandling;
}

/** The texts may hold variables. */
export interface ErrorHandling {
  readonly target: string;
  readonly countField?: string;
  readonly descriptionField?: string;
  readonly fieldsField?: string;
  readonly codeField?: string;
  readonly maxErrors?: string;
  readonly maxPercent?: string;
  readonly minRowsForPercent?: string;
}

export interface Hop {
  readonly from: string;
  readonly to: string;
  readonly enabled: boolean;
  /** It leads to a transform whose output is replaced. It keeps its share of the rows, and nothing reads them. */
  readonly isCut?: boolean;
}

export interface Parameter {
  readonly name: string;
  readonly defaultValue: string;
}

/** What a `.hpl` file says, before any variable is resolved. */
export interface PipelineDefinition {
  readonly name: string;
  readonly type: string;
  /** The release that saved it last. Hop stamps files from 2.20. */
  readonly savedBy?: string;
  readonly parameters: readonly Parameter[];
  readonly transforms: readonly TransformDefinition[];
  readonly hops: readonly Hop[];
  /** The transforms whose rows only reach cut hops. They do not start. */
  readonly cutOff?: ReadonlySet<string>;
}

export function readDefinition(root: XmlElement, fileStem: string): PipelineDefinition {
  if (root.tag === "workflow") {
    throw new InspectorError(
      "This is a workflow. Open it with loadWorkflow, or give one of the pipelines (.hpl) that it runs.",
    );
  }
  if (root.tag !== "pipeline") {
    throw new InspectorError(`This is no Hop pipeline: its root element is <${root.tag}>.`);
  }
  const elements = root.children("transform");
  const nameOf = transformNames(elements);
  const hops = root.children("order/hop").flatMap((hop): Hop[] => {
    const [from, to] = [nameOf(hop.text("from")), nameOf(hop.text("to"))];
    return from && to ? [{ from, to, enabled: hop.flag("enabled", true) }] : [];
  });

  // The hop decides whether errors are handled: Hop overrides `is_enabled` with it on loading.
  const errorHandling = new Map<string, ErrorHandling>();
  for (const error of root.children("transform_error_handling/error")) {
    const [from, to] = [nameOf(error.text("source_transform")), nameOf(error.text("target_transform"))];
    const hop = hops.find((candidate) => candidate.from === from && candidate.to === to);
    if (hop?.enabled) errorHandling.set(hop.from, readErrorHandling(error, hop.to));
  }

  return {
    name: root.flag("info/name_sync_with_filename") ? fileStem : (root.text("info/name") ?? fileStem),
    type: root.text("info/pipeline_type") ?? "Normal",
    savedBy: savingRelease(root.child("info")),
    parameters: readParameters(root.child("info")),
    transforms: elements.map((settings) => {
      const name = settings.text("name") ?? "";
      return {
        name,
        type: settings.text("type") ?? "",
        settings,
        copies: settings.text("copies") ?? "1",
        distributes: settings.flag("distribute", true),
        customDistribution: settings.text("custom_distribution"),
        partitioned: (settings.text("partitioning/method") ?? "none").toLowerCase() !== "none",
        errorHandling: errorHandling.get(name),
      };
    }),
    hops,
  };
}

export function savingRelease(info: XmlElement | undefined): string | undefined {
  return /^\d+\.\d+\S*/.exec(info?.text("modified_hop_version")?.trim() ?? "")?.[0];
}

export function readParameters(info: XmlElement | undefined): Parameter[] {
  return (info?.children("parameters/parameter") ?? []).flatMap((parameter) => {
    const name = parameter.text("name");
    return name ? [{ name, defaultValue: parameter.text("default_value") ?? "" }] : [];
  });
}

/** Hop starts no transform whose hops are all disabled. */
export function startedTransforms({ transforms, hops, cutOff }: PipelineDefinition): Set<string> {
  const isStarted = (name: string): boolean => {
    const own = hops.filter(({ from, to }) => from === name || to === name);
    return own.length === 0 || own.some(({ enabled }) => enabled);
  };
  return new Set(transforms.map(({ name }) => name).filter((name) => isStarted(name) && !cutOff?.has(name)));
}

/** Gives the transform's own spelling for a reference to it, which may be in another case. */
function transformNames(elements: XmlElement[]): (reference: string | undefined) => string | undefined {
  const names = new Map<string, string>();
  for (const [position, element] of elements.entries()) {
    const name = element.text("name");
    if (!name) throw new InspectorError(`Transform number ${position + 1} has no name.`);
    if (names.has(name.toLowerCase())) throw new InspectorError(`Two transforms are named "${name}".`);
    names.set(name.toLowerCase(), name);
  }
  return (reference) => names.get(reference?.toLowerCase() ?? "");
}

function readErrorHandling(error: XmlElement, target: string): ErrorHandling {
  const fields = {
    countField: error.text("nr_valuename"),
    descriptionField: error.text("descriptions_valuename"),
    fieldsField: error.text("fields_valuename"),
    codeField: error.text("codes_valuename"),
  };
  const hopDefaults = {
    countField: "error_row",
    descriptionField: "error_description",
    codeField: "error_code",
  };
  return {
    target,
    ...(Object.values(fields).some(Boolean) ? fields : hopDefaults),
    maxErrors: error.text("max_errors"),
    maxPercent: error.text("max_pct_errors"),
    minRowsForPercent: error.text("min_pct_rows"),
  };
}
