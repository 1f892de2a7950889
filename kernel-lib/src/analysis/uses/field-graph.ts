// The fields of a project, each at each step, and what leads from one to the next.
import type { LoadedPipeline } from "../../pipeline/load";
import type { UseKind, UseStop } from "../../protocol/uses";

/** As a name that travels: any field. */
export const ANY = "*";

/** A step, a whole file, or with `storage` a table, a file or a variable. */
export interface Place {
  readonly file: string;
  readonly name: string;
  readonly storage?: UseStop["storage"];
  /** For masking its secrets. */
  readonly loaded?: LoadedPipeline;
}

export interface Link {
  readonly to: FieldNode;
  /** From a carrier: the names that take this link. */
  readonly takes?: (name: string, position?: number) => boolean;
  /** To a carrier: the name that it has there, if not its own, and its place among a file's columns. */
  readonly as?: string;
  readonly position?: number;
  readonly isDoubtful?: boolean;
}

export interface NodeFacts {
  /** Absent where it only passes. */
  readonly use?: UseKind;
  /** What the step reads or writes there. */
  readonly storage?: string;
  readonly note?: string;
}

/**
 * One field at one place. Without a name it is a _carrier_, through which any field passes by its name: a table,
 * or the columns of a `SELECT *` that nothing lists.
 */
export class FieldNode {
  readonly links: Link[] = [];
  /** For a carrier in a stream: the carriers where its fields start. */
  roots: readonly FieldNode[] = [this];

  constructor(
    readonly place: Place,
    readonly name: string | undefined,
    public facts: NodeFacts,
  ) {}

  link(to: FieldNode, how?: Omit<Link, "to">): void {
    this.links.push({ to, ...how });
  }
}

/** Something that may touch a field without our seeing it. */
export interface Doubt {
  readonly place: Place;
  readonly note: string;
  /** It may have a field of the name, but not a column of another table. */
  readonly isOnlyByName?: boolean;
  /** It is settled if the field is known to be there. */
  readonly carrier?: FieldNode;
}

export class FieldGraph {
  readonly doubts: Doubt[] = [];
  /** By a name in lower case: the nodes that have it, and the carriers that are known to. */
  private readonly holders = new Map<string, { node: FieldNode; name: string }[]>();

  add(place: Place, name?: string, facts: NodeFacts = {}): FieldNode {
    const node = new FieldNode(place, name, facts);
    if (name !== undefined && facts.use) this.claim(node, name);
    return node;
  }

  claim(node: FieldNode, name: string): void {
    const holders = this.holders.get(name.toLowerCase());
    if (holders) holders.push({ node, name });
    else this.holders.set(name.toLowerCase(), [{ node, name }]);
  }

  holding(name: string): readonly { node: FieldNode; name: string }[] {
    return this.holders.get(name.toLowerCase()) ?? [];
  }

  get names(): string[] {
    return [...this.holders.values()].map(([{ name }]) => name);
  }
}

export function only(wanted: string): (name: string) => boolean {
  return (name) => name === ANY || wanted === ANY || name.toLowerCase() === wanted.toLowerCase();
}

export function except(names: readonly string[]): Link["takes"] {
  if (names.length === 0) return undefined;
  return (name) => !names.some((other) => other.toLowerCase() === name.toLowerCase());
}
