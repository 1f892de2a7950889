import { Owner } from "./owner";

/** A part of the inspector with a DOM node. CSS lays it out, so it needs none of Lumino's messages. */
export class Component<Node extends HTMLElement = HTMLElement> extends Owner {
  constructor(readonly node: Node) {
    super();
    this.own({ dispose: () => node.remove() });
  }
}
