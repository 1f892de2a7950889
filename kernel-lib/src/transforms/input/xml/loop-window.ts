import { unlessFaulty } from "../../../errors";
import type { XmlNode } from "../../../formats/xml/xml-node";
import type { XmlReading } from "../../../formats/xml/xml-reader";
import type { LoopReach } from "./loop-reach";

/** An element leads to the loop's elements, holds rows, holds an outer value, lies within either, or has no use. */
type Role = "way" | "rows" | "outer" | "within" | "none";

interface Searches {
  loopNodes(document: XmlNode): XmlNode[];
  nodesAt(xpath: string, node: XmlNode): XmlNode[];
}

/** Keeps of a document only what the rows in hand can see. A dropped element still knows its parent. */
export class LoopWindow implements XmlReading {
  private readonly open: XmlNode[] = [];
  private readonly roles: Role[] = [];
  private readonly waiting: XmlNode[] = [];
  /** By outer value: the last element in which it was found. */
  private readonly settled: (XmlNode | undefined)[] = [];

  constructor(
    private readonly reach: LoopReach,
    readonly keepsComments: boolean,
    private readonly searches: Searches,
  ) {}

  onStart(element: XmlNode): void {
    this.roles.push(this.roleOf(element.localName));
    this.open.push(element);
  }

  onEnd(element: XmlNode): boolean {
    const role = this.roles.pop();
    this.open.pop();
    if (role === "rows")
      for (const node of this.searches.loopNodes(element.ownerDocument ?? element)) this.waiting.push(node);
    // A path from the root needs the root.
    return this.open.length > 0 && role !== "outer" && role !== "within";
  }

  keepsContent(): boolean {
    const role = this.roles.at(-1);
    return role !== "way" && role !== "none";
  }

  /** The next of the loop's nodes, as far as the rest of the document cannot change their values. */
  take(): XmlNode[] {
    const early = this.waiting.findIndex((node) => !this.isSettled(node));
    return this.waiting.splice(0, early < 0 ? Infinity : early);
  }

  private roleOf(name: string | null): Role {
    const { steps, isAnywhere, outer } = this.reach;
    const parent = this.roles.at(-1) ?? "way";
    if (parent !== "way") return parent === "none" ? "none" : "within";
    if (isAnywhere) return name === steps[0] ? "rows" : "way";
    const step = steps[this.roles.length];
    if (step === name || step === "*") return this.roles.length + 1 === steps.length ? "rows" : "way";
    return outer.some((value) => value.name === name) ? "outer" : "none";
  }

  /** A value is that of the first node that its path finds. */
  private isSettled(node: XmlNode): boolean {
    return this.reach.outer.every(({ xpath, up }, index) => {
      let holder = node;
      for (let level = 0; level < up; level++) holder = holder.parentNode ?? holder;
      if (holder === this.settled[index] || !this.open.includes(holder)) return true;
      // A faulty path is left to fail with its row.
      const found = unlessFaulty(() => this.searches.nodesAt(xpath, node));
      if (!found || (found.length > 0 && !this.open.includes(found[0]))) this.settled[index] = holder;
      return holder === this.settled[index];
    });
  }
}
