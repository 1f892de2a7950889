import type { Shape } from "../../../kernel-lib/src/protocol/svg-shape";

/** Strings become text nodes, as in `element`. */
export function svgElement<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Shape["attributes"] = {},
  ...children: Shape["children"]
): SVGElementTagNameMap[Tag] {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  draw(node, children);
  return node;
}

export function draw(node: SVGElement, shapes: Shape["children"]): void {
  node.replaceChildren(
    ...shapes.map((shape) =>
      typeof shape === "string"
        ? shape
        : svgElement(shape.tag as keyof SVGElementTagNameMap, shape.attributes, ...shape.children),
    ),
  );
}
