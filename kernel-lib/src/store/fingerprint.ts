import { basename } from "node:path";
import { type ProcessEnvironment, releaseOf } from "../apache-hop/server/installation";
import { BuiltinEngine } from "../engine/builtin-engine";
import type { Usage } from "../engine/engine";
import { producerOf, Topology } from "../engine/topology";
import { unlessFaulty } from "../errors";
import { callOf } from "../pipeline/children";
import { homeOf, type LoadedPipeline } from "../pipeline/load";
import type { MetadataObject } from "../pipeline/metadata";
import { isSecretName, isSecretSetting, TAKEN_OUT } from "../pipeline/secret-names";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets, jsonSettings, type PipelineSecrets, xmlSettings } from "../pipeline/secrets";
import type { XmlElement } from "../pipeline/xml";
import type { StreamId } from "../protocol/result";
import { registry } from "../transforms/registry";
import { hopDoes } from "../values/releases";
import { credentialVariables, withoutCredentials } from "./credentials";
import { Digester, type Fact } from "./digester";
import { digestOf, type Fingerprint, PRINT_VERSION, type TransformPrint } from "./manifest";
import { portablePath, SourceFiles } from "./source-files";

/** They change no row of the transform itself. `distribute` counts with the hops that it feeds. */
const LAYOUT_SETTINGS = new Set(["gui", "description", "attributes", "distribute", "custom_distribution"]);

/** Java sets them for each machine. Like the project's path, they differ wherever an archive is opened. */
const MACHINE_VARIABLE = /^(user\.(home|name|dir)|java\.io\.tmpdir|(file|path|line)\.separator)$/;

/** Digests of all that a stream's rows depend on. Those that may hold a secret are keyed. */
export class Fingerprinter {
  readonly secrets: PipelineSecrets;
  readonly mask: (text: string) => string;
  readonly digester: Digester;
  readonly files: SourceFiles;
  private installed?: { hop: (Fact & { version: string }) | undefined };

  constructor(
    readonly topology: Topology,
    /** The engine's behaviour version. */
    readonly engine: string,
    private readonly key: string,
    /** It names the real Hop. */
    private readonly environment: ProcessEnvironment = {},
    parent?: Fingerprinter,
  ) {
    this.secrets = parent?.secrets ?? findSecrets(topology.pipeline, topology.registry);
    this.mask = parent?.mask ?? secretMask(this.secrets.values);
    this.digester = new Digester(key);
    this.files = parent?.files ?? new SourceFiles(homeOf(topology.pipeline), this.digester, this.mask);
  }

  /** For the pipeline that one copy of a mapping runs. */
  child(name: string, copy: number): Fingerprinter {
    return new Fingerprinter(this.topology.child(name, copy), this.engine, this.key, this.environment, this);
  }

  /** A transform's name for messages. */
  label(name: string): string {
    const { parent, source } = this.topology.pipeline;
    return parent ? `"${name}" in ${basename(source.file)}` : `"${name}"`;
  }

  /** `printOf` gives the print of each transform that feeds the stream. */
  ofStream(stream: StreamId, printOf: (transform: string) => TransformPrint): Fingerprint {
    const { graph, source } = this.topology.pipeline;
    return {
      engine: this.engine,
      timeZone: source.timeZone,
      locale: source.locale,
      paths: source.paths && this.digester.of(this.paths()),
      share: this.inputShare(stream),
      transforms: [...graph.upstream([producerOf(stream)])].sort().map(printOf),
    };
  }

  async ofTransform(name: string, usage: Usage, signal?: AbortSignal): Promise<TransformPrint> {
    const { digester } = this;
    const { pipeline } = this.topology;
    const children: TransformPrint[][] = [];
    for (const [copy, usages] of (usage.children ?? []).entries()) {
      const child = this.child(name, copy);
      children.push([]);
      for (const inner of [...usages.keys()].sort())
        children[copy].push(await child.ofTransform(inner, usages.get(inner) as Usage, signal));
    }
    const credentials = credentialVariables(pipeline, name, usage);
    const runIds = usage.variables.filter((variable) => this.holdsRunId(variable));
    const input = pipeline.inputs.get(name);
    const portable = (path: string): string => this.mask(portablePath(path, homeOf(pipeline)));
    const searches = (usage.searches ?? []).map(({ written, found }) => ({
      written: portable(written),
      found: found && portable(found),
    }));
    const hop = usage.ranOnHop ? this.hop() : undefined;
    return {
      version: PRINT_VERSION,
      name,
      settings: digester.of(this.settings(name, children.length > 0)),
      hops: this.hops(name),
      copiedTo: usage.countsHops ? this.copiedTo(name) : undefined,
      variables: usage.variables
        .filter((variable) => !credentials.has(variable) && !runIds.includes(variable))
        .sort()
        .map((variable) => {
          const [portable, exact] = [this.variable(variable), this.exactVariable(variable)];
          const showsPlace =
            portable.value !== exact.value &&
            (MACHINE_VARIABLE.test(variable) || !usage.addressVariables.includes(variable));
          return {
            name: variable,
            digest: digester.of(portable),
            ...(showsPlace && { exact: digester.of(exact) }),
          };
        }),
      metadata: usage.metadata.map((object) => ({
        kind: object.kind,
        name: object.name,
        digest: digester.of(this.metadata(object)),
      })),
      files: await this.files.print(usage, signal),
      ...(searches.length > 0 && { searches }),
      ...(usage.foundNoFile && { foundNoFile: true }),
      workingFolder: usage.usesWorkingFolder ? digester.of(this.workingFolder()) : undefined,
      unchecked: [
        ...usage.others,
        // A search cannot be repeated with a secret hidden.
        ...(usage.searches ?? []).flatMap(({ written }) =>
          this.mask(written) === written ? [] : `where ${written} leads`,
        ),
      ].map(this.mask),
      varies: runIds.length > 0 ? "chance" : await usage.variation(),
      centuryHoldsUntil: usage.centuryHoldsUntil,
      ...(usage.differences?.length && {
        differences: Object.fromEntries(usage.differences.map((each) => [each, hopDoes(pipeline, each)])),
      }),
      hop: hop && { version: hop.version, digest: digester.of(hop) },
      input: input?.digest,
      partial: input?.remark && this.mask(input.remark),
      inputDoubt: input?.doubt,
      ...(children.length > 0 && { children }),
    };
  }

  /**
   * The print for `packed`, which is this pipeline without its secrets and under another key. What does not fit
   * this pipeline keeps its digest, and so does not come to fit that one.
   */
  reprint(print: TransformPrint, packed: Fingerprinter): TransformPrint {
    const remade = (digest: string, factOf: (side: Fingerprinter) => Fact): string =>
      unlessFaulty(() =>
        this.digester.matches(digest, factOf(this)) ? packed.digester.of(factOf(packed)) : digest,
      ) ?? digest;
    if (print.version === undefined) return print;
    return {
      ...print,
      settings: remade(print.settings, (side) => side.settings(print.name, print.children !== undefined)),
      variables: print.variables.map(({ name, digest, ...rest }) => ({
        ...rest,
        name,
        // A secret that a cell gave is not in the notebook, so there is nothing to compare.
        digest: this.exactVariable(name).value?.includes(TAKEN_OUT)
          ? packed.digester.of(packed.variable(name))
          : digest && remade(digest, (side) => side.variable(name)),
      })),
      metadata: print.metadata.map((object) => ({
        ...object,
        digest: remade(object.digest, (side) => side.metadataNamed(object)),
      })),
      files: print.files.map((file) => ({ ...file, sealedPath: undefined })),
      children: print.children?.map((prints, copy) =>
        prints.map(
          (inner) =>
            unlessFaulty(() => this.child(print.name, copy).reprint(inner, packed.child(print.name, copy))) ??
            inner,
        ),
      ),
    };
  }

  /** With `hasChildPrints`, the values that it hands down count where the child uses them. */
  settings(name: string, hasChildPrints: boolean): Fact {
    const { settings, errorHandling } = this.topology.pipeline.graph.get(name);
    const own = ownSettings(settings);
    const { pipeline, registry } = this.topology;
    const isHandedWhole = hasChildPrints && !callOf(pipeline.graph.get(name), registry)?.runsPerGroup;
    const textOf = (element: XmlElement): string | undefined =>
      isHandedWhole && element.tag === "variablemapping" && !element.text("field")
        ? element.text("variable")
        : undefined;
    return {
      value: [canonical(own, textOf), errorHandling && { ...errorHandling, target: undefined }],
      mayBeSecret: this.mayHoldSecret(own.flatMap(xmlSettings)),
    };
  }

  /** What comes in and in which shares, and which of its targets are connected. */
  hops(name: string): string {
    const { topology } = this;
    const incoming = topology.pipeline.graph.predecessors(name).map((from) => [from, this.share(from, name)]);
    const targets = topology.outputs(name).flatMap(({ kind, peer }) => (kind === "TARGET" ? [peer] : []));
    return digestOf([topology.copies(name), incoming, targets.sort()]);
  }

  copiedTo(name: string): number {
    const { graph } = this.topology.pipeline;
    return graph.get(name).distributes ? 1 : Math.max(graph.successors(name).length, 1);
  }

  inputShare({ kind, transform, peer }: StreamId): string | undefined {
    if (kind !== "INPUT" || peer === undefined) return undefined;
    return digestOf([this.topology.copies(transform), this.share(peer, transform)]);
  }

  /** As it reads wherever the project lies. */
  variable(name: string): Fact {
    const exact = this.exactVariable(name);
    const { parameters, variables } = this.topology.pipeline.source;
    if (MACHINE_VARIABLE.test(name) && !(name in parameters || name in variables))
      return { value: true, mayBeSecret: false };
    return { ...exact, value: exact.value && portablePath(exact.value, homeOf(this.topology.pipeline)) };
  }

  exactVariable(name: string): Fact & { value: string | null } {
    const value = this.topology.pipeline.variables.given(name) ?? null;
    const isNamedSo = this.secrets.secretVariables.has(name) || isSecretName(name);
    return { value, mayBeSecret: value !== null && (isNamedSo || this.mask(value) !== value) };
  }

  metadataNamed({ kind, name }: Pick<MetadataObject, "kind" | "name">): Fact {
    return this.metadata({ kind, content: this.topology.pipeline.metadata.get(kind, name) });
  }

  paths(): Fact {
    const value = Object.entries(this.topology.pipeline.source.paths ?? {}).sort();
    return { value, mayBeSecret: value.flat().some((path) => this.mask(path) !== path) };
  }

  workingFolder(): Fact {
    const value = this.topology.pipeline.source.workingFolder;
    return { value, mayBeSecret: this.mask(value) !== value };
  }

  /** The real Hop that is installed now, if any. */
  hop(): (Fact & { version: string }) | undefined {
    if (!this.installed) {
      const value = releaseOf(this.environment);
      this.installed = {
        hop: value && { value, version: value.version, mayBeSecret: value.properties.length > 0 },
      };
    }
    return this.installed.hop;
  }

  /** Hop draws the ids of a pipeline and its transforms anew for each run. */
  private holdsRunId(name: string): boolean {
    const { variables, source } = this.topology.pipeline;
    if (name in source.parameters) return false;
    const ids: string[] = [];
    for (let member: LoadedPipeline | undefined = this.topology.pipeline; member; member = member.parent) {
      ids.push(
        ...["ID", "ParentID"].flatMap((id) => member?.variables.given(`Internal.Pipeline.${id}`) || []),
      );
    }
    return name === "Internal.Transform.ID" || ids.some((id) => variables.given(name)?.includes(id));
  }

  private metadata(object: Pick<MetadataObject, "kind" | "content">): Fact {
    const value = withoutCredentials(object);
    return { value, mayBeSecret: this.mayHoldSecret(jsonSettings(value)) };
  }

  private mayHoldSecret(settings: readonly [string, string][]): boolean {
    return settings.some(
      ([name, text]) =>
        text !== "" &&
        (isSecretSetting(name) || this.secrets.allValues.includes(text) || this.mask(text) !== text),
    );
  }

  /** Which rows of `from` reach `to`. With round-robin that depends on the other hops. */
  private share(from: string, to: string): unknown {
    const { topology } = this;
    const { graph } = topology.pipeline;
    const kind = topology.hopKind(from, to);
    const turns = graph
      .successors(from)
      .filter((successor) => topology.hopKind(from, successor) !== "ERROR")
      .flatMap((successor) => topology.receivers(from, 0, successor).map(() => successor === to));
    return kind === "MAIN" && graph.get(from).distributes && turns.length > 1 ? turns : kind;
  }
}

export function ownSettings({ elements }: XmlElement): XmlElement[] {
  return elements.filter(({ tag }) => !LAYOUT_SETTINGS.has(tag.toLowerCase()));
}

/**
 * Hop's releases save the same settings in different orders. Only elements of one name form a list.
 * `textOf` may put a text in place of an element.
 */
export function canonical(
  elements: readonly XmlElement[],
  textOf?: (element: XmlElement) => string | undefined,
): unknown[] {
  return elements
    .map((element): [string, unknown] => [
      element.tag.toLowerCase(),
      textOf?.(element) ??
        (element.elements.length > 0 ? canonical(element.elements, textOf) : element.content),
    ])
    .sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
}

/** For judging caches outside a run. */
export function fingerprinterOf(
  pipeline: LoadedPipeline,
  key: string,
  environment?: ProcessEnvironment,
): Fingerprinter {
  return new Fingerprinter(
    new Topology(pipeline, registry),
    new BuiltinEngine(registry).behaviour,
    key,
    environment,
  );
}
