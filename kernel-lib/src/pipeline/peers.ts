import type { Graph } from "./graph";
import { XmlElement } from "./xml";

/** The paths, below `<transform>`, of the settings in which Hop's transforms name their neighbours. */
const PEER_SETTING = new RegExp(
  [
    "^(from|main|lookup|reference|compare|head_name|tail_name|send_true_to|send_false_to)$",
    String.raw`transform(_?name|\d+)?$`,
    "^transforms/transform/name$",
  ].join("|"),
  "i",
);

/** The settings with each name of a neighbour replaced by what `rename` gives for it. */
export function mapPeers(settings: XmlElement, rename: (peer: string) => string): XmlElement {
  const visit = (element: XmlElement, path: string): XmlElement => {
    const { tag, elements, content } = element;
    if (elements.length === 0)
      return PEER_SETTING.test(path) ? new XmlElement(tag, [], rename(content)) : element;
    const inner = elements.map((child) => visit(child, path ? `${path}/${child.tag}` : child.tag));
    return new XmlElement(tag, inner, "");
  };
  return visit(settings, "");
}

/** For a transform that we do not implement: a successor that it names is a target, a predecessor an info stream. */
export function namedPeers(graph: Graph, name: string): { targets: string[]; infos: string[] } {
  const named = new Set<string>();
  mapPeers(graph.get(name).settings, (peer) => {
    named.add(peer.toLowerCase());
    return peer;
  });
  const isNamed = (peer: string): boolean => named.has(peer.toLowerCase());
  return { targets: graph.successors(name).filter(isNamed), infos: graph.predecessors(name).filter(isNamed) };
}
