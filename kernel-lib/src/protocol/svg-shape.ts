import { escapeHtml } from "./markup";

/** An SVG element. Its colours suit any background; the widget's style sheet overrides them by class. */
export interface Shape {
  tag: string;
  attributes: Record<string, string | number>;
  children: (Shape | string)[];
}

export function shape(tag: string, attributes: Shape["attributes"], ...children: Shape["children"]): Shape {
  return { tag, attributes, children };
}

export function shapeMarkup(part: Shape | string): string {
  if (typeof part === "string") return escapeHtml(part);
  // In JupyterLab, classes would catch the widget's style sheet.
  const attributes = Object.entries(part.attributes)
    .filter(([name]) => name !== "class")
    .map(([name, value]) => ` ${name}="${escapeHtml(String(value))}"`);
  return `<${part.tag}${attributes.join("")}>${part.children.map(shapeMarkup).join("")}</${part.tag}>`;
}
