import { join } from "node:path";
import type { Topology } from "../engine/topology";
import type { Hop } from "../pipeline/definition";
import { XmlElement } from "../pipeline/xml";

export interface TappedPipeline {
  readonly root: XmlElement;
  /** For each tapped transform, the file of each of its copies. */
  readonly files: ReadonlyMap<string, readonly string[]>;
}

/**
 * The pipeline with a "Serialize to file" on the MAIN stream of each named transform. The tap takes over that
 * transform's ordinary hops, in their order and with its copies and distribution, so every row goes where it went.
 */
export function tapMainStreams(
  root: XmlElement,
  topology: Topology,
  names: readonly string[],
  folder: string,
): TappedPipeline {
  const { graph, definition } = topology.pipeline;
  const taps = new Map(names.map((name, index) => [graph.get(name).name, `Inspector tap ${index + 1}`]));
  const stemOf = (tap: string): string => join(folder, `${tap.replaceAll(" ", "-")}-`);

  const movesTo = ({ from, to }: Hop): string | undefined =>
    topology.hopKind(from, to) === "MAIN" ? taps.get(from) : undefined;
  const hops = [
    ...definition.hops.map((hop) => ({ ...hop, from: movesTo(hop) ?? hop.from })),
    ...[...taps].map(([from, to]) => ({ from, to, enabled: true })),
  ];
  const transforms = definition.transforms.map(({ name, settings }) => {
    const moved = graph.predecessors(name).filter((from) => topology.isInfoHop(from, name));
    return moved.reduce(
      (element, from) => withPeerRenamed(element, from, movesTo({ from, to: name, enabled: true })),
      settings,
    );
  });
  const tapTransforms = [...taps].map(([name, tap]) =>
    element("transform", {
      name: tap,
      type: "CubeOutput",
      distribute: graph.get(name).distributes,
      copies: graph.get(name).copies,
      file: { name: `${stemOf(tap)}\${Internal.Transform.CopyNr}`, do_not_open_newfile_init: false },
    }),
  );

  const kept = root.elements.filter(({ tag }) => !/^(order|transform)$/i.test(tag));
  const order = new XmlElement(
    "order",
    hops.map((hop) => element("hop", hop)),
    "",
  );
  return {
    root: new XmlElement(root.tag, [...kept, order, ...transforms, ...tapTransforms], ""),
    files: new Map(
      [...taps].map(([name, tap]) => [
        name,
        Array.from({ length: topology.copies(name) }, (_, copy) => stemOf(tap) + copy),
      ]),
    ),
  };
}

/** Transforms name their info streams at their top level, or deeper in an element that says "transform". */
function withPeerRenamed(settings: XmlElement, peer: string, renamed = peer): XmlElement {
  const rename = (child: XmlElement, mayNamePeer: boolean): XmlElement => {
    const { tag, elements, content } = child;
    if (elements.length > 0) {
      return new XmlElement(
        tag,
        elements.map((inner) => rename(inner, /transform/i.test(inner.tag))),
        "",
      );
    }
    return mayNamePeer && content.toLowerCase() === peer.toLowerCase()
      ? new XmlElement(tag, [], renamed)
      : child;
  };
  const elements = settings.elements.map((child) =>
    rename(child, !/^(name|type|description)$/i.test(child.tag)),
  );
  return new XmlElement(settings.tag, elements, "");
}

export function element(tag: string, content: string | boolean | object): XmlElement {
  if (typeof content === "boolean") return new XmlElement(tag, [], content ? "Y" : "N");
  if (typeof content === "string") return new XmlElement(tag, [], content);
  const children = Object.entries(content) as [string, string | boolean | object][];
  return new XmlElement(
    tag,
    children.map(([name, value]) => element(name, value)),
    "",
  );
}

/** `mapText` may change each text on the way. */
export function toXml(
  { tag, elements, content }: XmlElement,
  mapText = (text: string): string => text,
): string {
  const escaped = mapText(content).replace(/[<>&\r]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<${tag}>${elements.length > 0 ? elements.map((child) => toXml(child, mapText)).join("") : escaped}</${tag}>`;
}
