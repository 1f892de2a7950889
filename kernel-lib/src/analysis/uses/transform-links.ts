// Puts one transform into the graph: what it makes of its inputs, and what it exchanges with tables and files.
import { resourcesRead, configureCopy, type ConfiguredCopy, copyContext } from "../../engine/configure";
import { ErrorHop } from "../../engine/error-hop";
import type { ColumnField, Exchange, Storage } from "../../engine/exchange";
import { byName } from "../../engine/passage";
import type { Passage } from "../../engine/passing";
import { asInProject } from "../../engine/resources";
import type { Topology } from "../../engine/topology";
import type { FileResource, Neighbours, Resource, Step, StepFacts } from "../../engine/transform";
import { ValueWords } from "../../engine/value-words";
import { attempt, unlessFaulty } from "../../errors";
import { xmlSettings } from "../../pipeline/secrets";
import { type Field, indexOfField } from "../../values/field";
import {
  ANY,
  except,
  type FieldGraph,
  type FieldNode,
  type NodeFacts,
  only,
  type Place,
} from "./field-graph";
import { openOffline } from "./layout";
import type { OutlinedStep } from "./outline";
import type { SqlLinks } from "./sql-links";
import type { Storages, Stored } from "./storages";
import { Stream } from "./stream";

export interface ProjectParts {
  readonly graph: FieldGraph;
  readonly storages: Storages;
  readonly sql: SqlLinks;
  /** The readers whose files only their rows name. */
  readonly readersOfAnyFile: FieldNode[];
}

/** Where nothing was recorded. */
const WITHOUT_ROWS = {
  outputCount: 0,
  words: new ValueWords("UTC", String),
  signal: new AbortController().signal,
  hopsFrom: () => [],
  column: String,
};
/** Their texts are no fields, though they may be spelled like one. */
const NAMES_NO_FIELD = /^(name|type|description|GUI|data|table|schema|connection|sql|send_\w+_to|from)$/;

const filesAmong = (resources: readonly Resource[]): FileResource[] =>
  resources.filter((resource) => resource.kind === "file");

export class TransformLinks {
  readonly output: Stream;
  /** The main input. */
  readonly input: Stream;
  /** The files that it reads or lists. */
  files: FileResource[] = [];
  private readonly graph: FieldGraph;
  private readonly place: Place;
  private readonly neighbours: Neighbours;
  /** Absent if it has an option that we refuse, or that is wrong. */
  private copy?: ConfiguredCopy;
  private opened?: Step;
  /** The output's fields that are none of an input's. */
  private added: FieldNode[] = [];
  private mentions?: Set<string>;

  /** `inputs` are by source, and its own to add to. */
  constructor(
    private readonly parts: ProjectParts,
    private readonly topology: Topology,
    private readonly step: OutlinedStep,
    private readonly inputs: Map<string, Stream>,
  ) {
    [this.graph, this.place] = [parts.graph, step.place];
    this.output = this.newStream();
    const { name } = this.place;
    const main = [...inputs.keys()].filter((source) => !topology.isInfoHop(source, name));
    this.input = this.inputFrom(main);
    // Where a list is open, the positions of two inputs say nothing.
    if (this.input.carriers.length > 0) for (const source of main) inputs.set(source, this.input);
    this.neighbours = topology.neighbours(name, (source) => inputs.get(source)?.fields ?? []);
  }

  /** `filesAbove` are those that the transforms before it list. */
  async link(filesAbove: () => FileResource[]): Promise<void> {
    const { exchange = {}, fault } = this.step;
    const copy = (this.copy = exchange.sql?.gives
      ? undefined
      : unlessFaulty(() => configureCopy(this.topology, this.place.name, 0)));
    const { sql, reads, writes, keys = [] } = exchange;
    for (const { field } of [...(writes?.columns ?? []), ...keys]) this.input.find(field);
    const sources = (copy && (await resourcesRead(copy).catch(() => undefined))) ?? [];
    const nature = this.topology.natureOf(this.place.name).kind;
    const parameters = sql?.parameters?.map((name) => this.input.find(name)) ?? this.input.nodes;
    if (sql?.gives) {
      if (sql.gives === "added fields") this.output.unite([this.input]);
      this.parts.sql.link(this.place, sql, parameters, this.output);
    } else {
      if (sql) this.parts.sql.link(this.place, sql, parameters);
      const isLookup = typeof reads?.from === "object" && typeof reads.columns === "object";
      if (isLookup) this.lookUp(reads.columns as ColumnField[], keys);
      else await this.transform(sources);
      if (nature === "reader") this.files = filesAmong(sources);
      if (reads) this.read(reads, filesAbove);
      else if (!this.step.exchange && !sources.some(({ kind }) => kind === "table")) this.readUnknown();
    }
    if (writes) this.write(writes);
    else if (!this.step.exchange && nature === "writer") this.writeUnknown();
    this.compare(keys, writes?.to ?? reads?.from);
    if (fault) this.graph.doubts.push({ place: this.place, note: fault });
  }

  /** A field that its settings name, and that we have seen it do nothing with, is still read. */
  linkMentions(): void {
    const read = this.node(undefined, { use: "reads" });
    for (const input of new Set(this.inputs.values())) {
      const unseen = (name: string): boolean => this.names(name) && (except(input.names)?.(name) ?? true);
      for (const node of input.nodes) {
        if (node.name !== undefined) node.link(read, { takes: (name) => this.names(name) });
        else {
          node.link(read, { takes: unseen });
          for (const made of this.added) node.link(made, { takes: unseen, as: ANY, isDoubtful: true });
        }
      }
    }
  }

  /** The fields that it may have made of a variable. */
  get made(): readonly FieldNode[] {
    return this.added;
  }

  streamTo(target: string): Stream {
    const { errorHandling } = this.topology.pipeline.graph.get(this.place.name);
    if (errorHandling?.target !== target) {
      const own = this.opened?.fieldsTo?.(target);
      return own && own !== this.opened?.fields ? this.byNames(own, this.output) : this.output;
    }
    const fields = this.opened?.rejectedFields ?? this.input.fields;
    const hop = unlessFaulty(() => new ErrorHop(errorHandling, this.topology.pipeline.variables, fields));
    return this.byNames(hop?.fields ?? fields, this.input);
  }

  private byNames(fields: readonly Field[], from: Stream): Stream {
    const stream = this.newStream();
    for (const field of fields) {
      const position = indexOfField(from.fields, field.name);
      if (position >= 0) stream.pass(from, position);
      else stream.add(this.node(field.name, { use: "makes" }), field);
    }
    return stream;
  }

  private lookUp(columns: readonly ColumnField[], keys: readonly ColumnField[]): void {
    this.output.unite([this.input]);
    this.added = columns.map(({ field }) =>
      this.output.add(this.node(this.output.freeName(field), { use: "makes" })),
    );
    for (const { field } of keys) for (const node of this.added) this.input.find(field)?.link(node);
  }

  private async transform(sources: readonly Resource[]): Promise<void> {
    const { copy } = this;
    const { settings, exchange } = this.step;
    const { name } = this.place;
    const context = copyContext(this.topology, name, 0);
    const declaration = this.topology.declarationOf(name);
    const isLocal = !copy?.sources.hasUris && sources.every(({ kind }) => kind === "file");
    const isOffline =
      declaration?.opensOffline ||
      (isLocal && (exchange?.writes || exchange?.sql || !copy?.configured.effects.cannotBeHeld));
    if (copy && isOffline)
      this.opened = await openOffline(copy, [...new Set(this.inputs.values())], this.neighbours);
    const outputFields = this.opened?.fields ?? this.guessedFields();
    const facts: StepFacts = { ...this.neighbours, ...WITHOUT_ROWS, name, settings, context, outputFields };
    // A declaration goes by the positions of the real fields, unless it only adds some.
    const isDeclared = this.opened || !declaration?.configure || exchange || !isOffline;
    const declared = isDeclared ? attempt(() => declaration?.passes?.(facts)) : undefined;
    const passages = (
      declared ??
      [...this.inputs.keys()].map((source): Passage => ({
        sources: [source],
        match: "unknown",
        makes: "anything",
      }))
    ).filter(({ sources: some }) => some.length > 0);
    const label = declaration?.label ?? this.topology.pipeline.graph.get(name).type;
    const note = this.opened
      ? `We do not read the code of ${label}.`
      : `We cannot tell the fields of ${label}.`;
    this.connect(outputFields, passages, note);
    if (!this.opened && this.inputs.size === 0)
      this.graph.doubts.push({
        place: this.place,
        note,
        isOnlyByName: declaration?.family === "input",
        carrier: this.output.carriers[0],
      });
  }

  /** Those of its inputs, and a carrier for what it adds. */
  private guessedFields(): Field[] {
    const first = this.input.fields.length > 0 ? [this.input] : [...this.inputs.values()];
    const fields = new Map(first.flatMap((input) => input.fields).map((field) => [field.name, field]));
    const { exchange } = this.step;
    return [
      ...fields.values(),
      ...(exchange?.writes || exchange?.sql ? [] : [{ name: `${ANY}${ANY}`, type: "String" as const }]),
    ];
  }

  private connect(fields: readonly Field[], passages: readonly Passage[], note: string): void {
    const { output } = this;
    const sides = passages.flatMap((passage) => {
      const streams = [...new Set(passage.sources.flatMap((source) => this.inputs.get(source) ?? []))];
      const columns = passage.columns ?? byName(streams[0]?.fields ?? [], fields);
      const isOpen = streams.length > 1 && streams.some(({ carriers }) => carriers.length > 0);
      return (isOpen ? [this.newStream().unite(streams)] : streams).map((input) => ({
        ...passage,
        input,
        columns,
      }));
    });
    const origins = fields.map((): { input: Stream; node: FieldNode; isKept: boolean }[] => []);
    for (const { input, columns, makes } of sides) {
      const made = (at: number): readonly number[] | undefined =>
        makes === "anything" ? undefined : makes?.[at];
      input.nodes.forEach((node, from) => {
        const to = from < columns.length ? columns[from] : columns[input.nodes.indexOf(input.carriers[0])];
        if (to !== undefined && !made(to)) origins[to]?.push({ input, node, isKept: true });
      });
      origins.forEach((list, at) => {
        const nodes = (made(at) ?? []).flatMap((from) => input.nodes[from] ?? []);
        // A carrier that is selected anew is still the same.
        list.push(
          ...nodes.map((node) => ({
            input,
            node,
            isKept:
              node.name === undefined &&
              fields[at].name.startsWith(ANY) &&
              !fields[at].name.startsWith(ANY + ANY),
          })),
        );
      });
    }
    fields.forEach((field, at) => {
      const kept = origins[at].filter(({ isKept }) => isKept);
      const isCarrier =
        kept.length > 0 ? kept[0].node.name === undefined : !this.opened && field.name === ANY + ANY;
      const isMade = kept.length === 0 || kept.length < origins[at].length;
      const isRenamed = !isCarrier && !isMade && kept[0].node.name !== field.name;
      const use = isMade && !isCarrier ? "makes" : isRenamed ? "renames" : undefined;
      const node = output.add(this.node(isCarrier ? undefined : field.name, { use }), field);
      if (kept.length === 0) this.added.push(node);
      if (kept.length === 0 && isCarrier) node.facts = { use: "makes" };
      for (const { input, node: source, isKept } of origins[at]) {
        if (isKept) output.follow(input, source, node);
        else
          source.link(node, {
            as: ANY,
            isDoubtful: isCarrier,
            takes: source.name === undefined ? except(input.names) : undefined,
          });
      }
    });
    const [decides, unknown] = [
      this.node(undefined, { use: "decides" }),
      this.node(undefined, { use: "unknown", note }),
    ];
    for (const { input, makes, decidedBy = [] } of sides) {
      for (const position of decidedBy) input.nodes[position]?.link(decides);
      if (makes === "anything") for (const node of input.nodes) node.link(unknown);
    }
    // Code may also overwrite a field, which then has another origin.
    const replaced = output.nodes.filter((node) => node.name !== undefined && this.names(node.name));
    for (const node of new Set([...this.added, ...replaced]))
      unknown.link(node, { as: ANY, isDoubtful: true });
  }

  private read({ from, columns }: NonNullable<Exchange["reads"]>, filesAbove: () => FileResource[]): void {
    if (from === "variables") return;
    const files = from === "files" && this.files.length === 0 ? filesAbove() : this.files;
    const storages =
      from === "files" ? files.map((file) => this.parts.storages.file(file)) : this.storagesOf(from);
    const carriers: Pick<Stored, "read" | "label">[] = storages;
    if (from === "files" && files.length === 0) {
      const read = this.node();
      this.parts.readersOfAnyFile.push(read);
      carriers.push({ read, label: "a file that its rows name" });
    }
    this.added.forEach((node, at) => {
      const column =
        typeof columns === "string"
          ? node.name
          : (columns.find(({ field }) => field === node.name) ?? columns[at])?.column;
      const isWanted = only(column ?? ANY);
      const takes = (name: string, position?: number): boolean =>
        columns === "by order" && position !== undefined ? position === at : isWanted(name);
      const isOwnName = from === "files" || node.name === undefined || isWanted(node.name);
      const storage = carriers.at(-1)?.label;
      node.facts = isOwnName ? { use: "reads", storage } : { use: "renames" };
      const entry = isOwnName ? node : this.node(column, { use: "reads", storage });
      if (entry !== node) entry.link(node);
      for (const { read } of carriers) {
        read.link(entry, { takes });
        if (column !== undefined && from !== "files") this.graph.claim(read, column);
      }
    });
  }

  /** Any column of its files may become any of its fields. */
  private readUnknown(): void {
    if (this.files.length === 0) return;
    const unknown = this.node(undefined, {
      use: "unknown",
      note: "We cannot tell which columns of the file it takes.",
    });
    for (const file of this.files) this.parts.storages.file(file).read.link(unknown);
    for (const node of this.added) unknown.link(node, { as: ANY, isDoubtful: true });
  }

  private write({ to, columns }: NonNullable<Exchange["writes"]>): void {
    const { input } = this;
    const own = to === "variables" ? [] : this.storagesOf(to);
    const lines =
      columns?.map(({ column, field }) => ({ column, source: input.find(field) })) ??
      input.nodes.map((source) => ({ column: source.name, source }));
    const isPlaced = columns !== undefined || input.carriers.length === 0;
    lines.forEach(({ column, source }, position) => {
      const storages = to === "variables" ? [this.parts.storages.variable(column ?? "")] : own;
      const note = storages.length === 0 ? "We cannot tell where it writes to." : undefined;
      const node = this.node(column, { use: "writes", storage: storages[0]?.label, note });
      source?.link(node, { takes: source.name === undefined ? except(input.names) : undefined });
      for (const stored of storages) {
        stored.isFilled = true;
        stored.writers.push(node);
        node.link(stored.written, { position: isPlaced && to === "files" ? position : undefined });
      }
    });
  }

  private writeUnknown(): void {
    const storages = this.storagesOf("files");
    const note = "We cannot tell which columns it writes.";
    const unknown = this.node(undefined, { use: "unknown", storage: storages[0]?.label, note });
    for (const node of this.input.nodes) node.link(unknown);
    for (const target of this.copy?.configured.effects.writes ?? []) {
      if (target.kind !== "table" || !target.table) continue;
      storages.push(...this.parts.storages.tablesNamed(target.table));
    }
    for (const stored of storages) {
      stored.isFilled = true;
      unknown.link(stored.written, { as: ANY, isDoubtful: true });
    }
  }

  private compare(keys: readonly ColumnField[], storage: Storage | undefined): void {
    for (const { column, field } of keys) {
      this.input.find(field)?.link(this.node(undefined, { use: "decides" }));
      for (const { read, label } of storage && storage !== "variables" ? this.storagesOf(storage) : []) {
        read.link(this.node(column, { use: "decides", storage: label }), { takes: only(column) });
        this.graph.claim(read, column);
      }
    }
  }

  /** A table, or the files that it writes. */
  private storagesOf(storage: Exclude<Storage, "variables">): Stored[] {
    const { storages } = this.parts;
    if (storage !== "files") return storage.table ? [storages.table(storage)] : [];
    const targets = this.copy?.configured.effects.writes ?? [];
    const places = targets.flatMap((target) => asInProject(target, this.topology.pipeline));
    return filesAmong(places).map((file) => storages.file(file));
  }

  private names(field: string): boolean {
    this.mentions ??= new Set(
      this.step.settings.elements
        .filter(({ tag }) => !NAMES_NO_FIELD.test(tag))
        .flatMap(xmlSettings)
        .flatMap(([, text]) => [text.trim(), ...(text.match(/(?<=\[)[^\]]+(?=\])/g) ?? [])])
        .map((text) => text.toLowerCase()),
    );
    return this.mentions.has(field.toLowerCase());
  }

  private inputFrom(sources: readonly string[]): Stream {
    const streams = sources.flatMap((source) => this.inputs.get(source) ?? []);
    const isOpen = streams.some(({ carriers }) => carriers.length > 0);
    if (streams.length === 1) return streams[0];
    const united = this.newStream().unite(isOpen ? streams : streams.slice(0, 1));
    // Rows of several hops are mixed by position.
    for (const stream of isOpen ? [] : streams.slice(1))
      stream.nodes.forEach((node, at) => united.nodes[at] && united.follow(stream, node, united.nodes[at]));
    return united;
  }

  private newStream(): Stream {
    return new Stream(this.graph, this.place);
  }

  private node(name?: string, facts?: NodeFacts): FieldNode {
    return this.graph.add(this.place, name, facts);
  }
}
