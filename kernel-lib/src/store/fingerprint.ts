import { createHmac } from "node:crypto";
import { statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, normalize, sep } from "node:path";
import type { Usage } from "../engine/engine";
import { producerOf, Topology } from "../engine/topology";
import { childOf } from "../pipeline/children";
import { homeOf } from "../pipeline/load";
import { hopUri, replaceFolder } from "../pipeline/paths";
import { isSecretSetting, replaceEmbeddedSecrets, secretMask } from "../pipeline/secret-text";
import { findSecrets, handsDownSecret, mapJsonSettings, type PipelineSecrets } from "../pipeline/secrets";
import type { XmlElement } from "../pipeline/xml";
import type { StreamId } from "../protocol/result";
import { fileStamp, isSettled, NOT_A_PLAIN_FILE } from "../system/file-stamp";
import { digestOf, type Fingerprint, type TransformPrint, WAS_ABSENT } from "./manifest";
import { sha256OfFile } from "./parts";

/** They change no row of the transform itself. `distribute` counts with the hops that it feeds. */
const LAYOUT_SETTINGS = new Set(["gui", "description", "attributes", "distribute", "custom_distribution"]);
const HOME = "<project>";

type FilePrint = TransformPrint["files"][number];

/** Digests of all that a stream's rows depend on. No secret goes in, nor where the project lies. */
export class Fingerprinter {
  readonly secrets: PipelineSecrets;
  readonly mask: (text: string) => string;
  private readonly home: string;
  private readonly hashes: Map<string, Promise<string>>;

  constructor(
    readonly topology: Topology,
    /** The engine's behaviour version. */
    readonly engine: string,
    /** Keys the digests of secrets that can change rows, so that a manifest gives nothing to guess at. */
    private readonly localKey: string,
    parent?: Fingerprinter,
  ) {
    this.secrets = parent?.secrets ?? findSecrets(topology.pipeline);
    this.hashes = parent?.hashes ?? new Map();
    this.mask = secretMask(this.secrets.values);
    this.home = homeOf(topology.pipeline);
  }

  /** For the pipeline that one copy of a mapping runs. */
  child(name: string, copy: number): Fingerprinter {
    const { pipeline, registry } = this.topology;
    return new Fingerprinter(
      new Topology(childOf(pipeline, name, copy), registry),
      this.engine,
      this.localKey,
      this,
    );
  }

  /** A transform's name for messages. */
  label(name: string): string {
    const { parent, source } = this.topology.pipeline;
    return parent ? `"${name}" in ${basename(source.file)}` : `"${name}"`;
  }

  /** `printOf` gives the print of each transform that feeds the stream. */
  ofStream(stream: StreamId, printOf: (transform: string) => TransformPrint): Fingerprint {
    const { graph, source } = this.topology.pipeline;
    const transforms = [...graph.upstream([producerOf(stream)])].sort().map(printOf);
    const run = {
      engine: this.engine,
      timeZone: source.timeZone,
      locale: source.locale,
      share: this.inputShare(stream),
    };
    return { digest: digestOf([run, transforms.map(portablePrint)]), ...run, transforms };
  }

  async ofTransform(name: string, usage: Usage, signal?: AbortSignal): Promise<TransformPrint> {
    const files: FilePrint[] = [];
    for (const { path, stamp, fromRows } of usage.files) {
      if (stamp === undefined) {
        // The settings list their own files again, but only the print knows that a row asked for this one.
        if (fromRows) files.push({ path: this.mask(this.portable(path)), sha256: WAS_ABSENT, fromRows });
        continue;
      }
      const isSteady = (): boolean => stamp !== NOT_A_PLAIN_FILE && fileStamp(path) === stamp;
      const isShortcutSafe = isSettled(stamp);
      const sha256 = isSteady() ? await this.contentOf(path, stamp, signal) : null;
      files.push({
        path: this.mask(this.portable(path)),
        sha256: isSteady() ? sha256 : null,
        ...(isShortcutSafe && { stamp }),
        ...(fromRows && { fromRows }),
      });
    }
    const children: TransformPrint[][] = [];
    for (const [copy, usages] of (usage.children ?? []).entries()) {
      const child = this.child(name, copy);
      children.push([]);
      for (const inner of [...usages.keys()].sort())
        children[copy].push(await child.ofTransform(inner, usages.get(inner) as Usage, signal));
    }
    return {
      name,
      settings: this.settings(name),
      hops: this.hops(name),
      variables: usage.variables
        .filter((variable) => !this.secrets.credentialVariables.has(variable))
        .sort()
        .map((variable) => ({ name: variable, ...this.variable(variable) })),
      metadata: usage.metadata.map(({ kind, name, content }) => ({
        kind,
        name,
        digest: this.metadata(content),
      })),
      files,
      unchecked: usage.others.map(this.mask),
      ...(this.input(name) && { input: this.input(name) }),
      ...(children.length > 0 && { children }),
    };
  }

  settings(name: string): string {
    const { settings, errorHandling } = this.topology.pipeline.graph.get(name);
    const own = settings.elements.filter(({ tag }) => !LAYOUT_SETTINGS.has(tag.toLowerCase()));
    return digestOf([this.canonical(own), errorHandling && { ...errorHandling, target: undefined }]);
  }

  input(name: string): string | undefined {
    return this.topology.pipeline.inputs.get(name)?.digest;
  }

  /** What comes in and in which shares, and which of its targets are connected. */
  hops(name: string): string {
    const { topology } = this;
    const incoming = topology.pipeline.graph.predecessors(name).map((from) => [from, this.share(from, name)]);
    const targets = topology.outputs(name).flatMap(({ kind, peer }) => (kind === "TARGET" ? [peer] : []));
    return digestOf([topology.copies(name), incoming, targets.sort()]);
  }

  inputShare({ kind, transform, peer }: StreamId): string | undefined {
    if (kind !== "INPUT" || peer === undefined) return undefined;
    return digestOf([this.topology.copies(transform), this.share(peer, transform)]);
  }

  variable(name: string): { digest: string | null; keyed?: boolean } {
    const value = this.topology.pipeline.variables.given(name);
    if (value === undefined) return { digest: null };
    if (!this.secrets.secretVariables.has(name))
      return { digest: digestOf(withoutSecrets("", this.portable(value))) };
    return { digest: createHmac("sha256", this.localKey).update(value).digest("hex"), keyed: true };
  }

  metadata(content: unknown): string {
    return digestOf(
      mapJsonSettings(content, (key, text) => (key === "description" ? "" : withoutSecrets(key, text))),
    );
  }

  /** Of a file's bytes, or a folder's names. It is read once per stamp, however many transforms and caches ask. */
  contentOf(path: string, stamp: string, signal?: AbortSignal): Promise<string> {
    const key = `${stamp} ${path}`;
    const hash =
      this.hashes.get(key) ??
      (statSync(path).isDirectory()
        ? readdir(path).then((names) => digestOf(names.sort()))
        : sha256OfFile(path, signal));
    this.hashes.set(key, hash);
    return hash;
  }

  /** A recorded path, for the project where it lies now. */
  localPath(path: string): string {
    return normalize(path.replace(HOME, () => this.home));
  }

  private portable(text: string): string {
    return portablePath(text, this.home);
  }

  /** Hop's releases save the same settings in different orders. Only elements of one name form a list. */
  private canonical(elements: readonly XmlElement[]): unknown[] {
    return elements
      .map((element): [string, unknown] => {
        const { elements: inner, content } = element;
        const tag = element.tag.toLowerCase();
        if (tag === "variablemapping" && handsDownSecret(element, this.secrets.secretVariables))
          return [tag, element.text("variable")];
        return [tag, inner.length > 0 ? this.canonical(inner) : withoutSecrets(tag, content)];
      })
      .sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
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

function portablePrint({ files, variables, children, ...print }: TransformPrint): unknown {
  return {
    ...print,
    variables: variables.filter(({ keyed }) => !keyed),
    files: files.map(({ sha256 }) => sha256),
    children: children?.map((prints) => prints.map(portablePrint)),
  };
}

function withoutSecrets(setting: string, text: string): string {
  return isSecretSetting(setting) ? "" : replaceEmbeddedSecrets(text, () => "");
}

/** A path in the project, as it reads wherever the project lies and on any system. */
export function portablePath(text: string, home: string, separator: string = sep): string {
  const portable = replaceFolder(replaceFolder(text, hopUri(home), HOME), home, HOME);
  return portable === text ? text : portable.replaceAll(separator, "/");
}
