import { appendFields, type Field, indexOfField } from "../../values/field";
import { ANY, except, type FieldGraph, type FieldNode, only, type Place } from "./field-graph";

/** A stream's fields, each with its node. A carrier stands among them as a field, and so goes the way of the others. */
export class Stream {
  readonly fields: Field[] = [];
  readonly nodes: FieldNode[] = [];
  /** The nodes of the fields whose types only a database or a file knows. */
  readonly untyped = new Set<FieldNode>();

  constructor(
    private readonly graph: FieldGraph,
    readonly place: Place,
  ) {}

  get carriers(): FieldNode[] {
    return this.nodes.filter(({ name }) => name === undefined);
  }

  get names(): string[] {
    return this.nodes.flatMap(({ name }) => name ?? []);
  }

  add(node: FieldNode, field?: Field): FieldNode {
    this.fields.push(field ?? { name: this.freeName(node.name ?? ANY), type: "String" });
    this.nodes.push(node);
    if (!field) this.untyped.add(node);
    return node;
  }

  /** As Hop numbers a name that is taken. */
  freeName(name: string): string {
    if (indexOfField(this.fields, name) < 0) return name;
    return appendFields(this.fields, [{ name, type: "String" }])[this.fields.length].name;
  }

  /** The field of that name. One that is not listed must be among those of a carrier, and is listed from now on. */
  find(name: string): FieldNode | undefined {
    const { carriers } = this;
    const position = indexOfField(this.fields, name);
    if (position >= 0 || carriers.length === 0 || !name) return this.nodes[position];
    const node = this.add(this.graph.add(this.place, name));
    for (const carrier of carriers) carrier.link(node, { takes: only(name) });
    const roots = carriers.flatMap((carrier) => carrier.roots);
    this.graph.claim(roots.length === 1 ? roots[0] : node, name);
    return node;
  }

  /** The same fields at another place, where more may be listed. */
  copy(): Stream {
    const copy = new Stream(this.graph, this.place);
    copy.fields.push(...this.fields);
    copy.nodes.push(...this.nodes);
    for (const node of this.untyped) copy.untyped.add(node);
    return copy;
  }

  /** Takes over a field of another stream. */
  pass(from: Stream, position: number, name = from.fields[position].name): FieldNode {
    const source = from.nodes[position];
    const isRenamed = source.name !== undefined && name !== from.fields[position].name;
    const free = this.freeName(source.name === undefined ? ANY : name);
    const node = this.graph.add(this.place, source.name && free, isRenamed ? { use: "renames" } : {});
    this.add(node, { ...from.fields[position], name: free });
    this.follow(from, source, node);
    return node;
  }

  /** Says that one of its nodes is a field of another stream. */
  follow(from: Stream, source: FieldNode, node: FieldNode, isDoubtful = false): void {
    if (from.untyped.has(source)) this.untyped.add(node);
    if (source.name === undefined && node.name === undefined)
      node.roots = [...new Set([...node.roots.filter((root) => root !== node), ...source.roots])];
    source.link(node, { takes: source.name === undefined ? except(from.names) : undefined, isDoubtful });
  }

  /** Takes over all fields of some streams. Those of one name become one. */
  unite(streams: readonly Stream[]): this {
    const names = streams.flatMap((stream) => stream.names);
    for (const stream of streams) {
      for (const name of streams.length > 1 ? names : []) stream.find(name);
      stream.nodes.forEach((source, position) => {
        const isFirst = stream === streams[0];
        const twin =
          source.name === undefined
            ? this.carriers.at(0)
            : this.nodes[indexOfField(this.fields, source.name)];
        if (twin && !isFirst) this.follow(stream, source, twin);
        else this.pass(stream, position);
      });
    }
    return this;
  }
}
