// JupyterLab's HTML export sanitises by default. It keeps only a few elements, among them div, span, strong, i, pre,
// table, tr and td, and prints any other as source.

/**
 * In a bundle: SVG documents. Since HTML may not hold them, each becomes an output of its own, before the bundle's.
 * There this type marks those that the widget draws itself.
 */
export const PICTURES_MIME_TYPE = "application/vnd.hop-inspector.pictures+json";

export function pictures(...svgs: string[]): { [PICTURES_MIME_TYPE]?: string[] } {
  const drawn = svgs.filter(Boolean);
  return drawn.length > 0 ? { [PICTURES_MIME_TYPE]: drawn } : {};
}

/** `html` is markup already. */
export function paragraph(html: string): string {
  return `<div style="margin:.5em 0">${html}</div>`;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"'$\\]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The classes keep MathJax from reading data as formulas. */
export function inertBlock(content: string): string {
  return `<div class="tex2jax_ignore mathjax_ignore">${content}</div>`;
}

export function htmlTable(
  header: readonly string[],
  rows: readonly (readonly (string | null)[])[],
  alignsRight: readonly boolean[] = [],
  wraps = false,
): string {
  const style = (column: number): string =>
    ` style="text-align:${alignsRight[column] ? "right" : "left"};white-space:${wraps ? "pre-wrap" : "pre"}"`;
  const cell = (text: string | null, column: number): string =>
    `<td${style(column)}>${text === null ? '<i style="opacity:.6">null</i>' : escapeHtml(text)}</td>`;
  const head = header
    .map(
      (name, column) => `<td role="columnheader"${style(column)}><strong>${escapeHtml(name)}</strong></td>`,
    )
    .join("");
  const body = rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`).join("");
  return `<div style="max-height:${wraps ? 36 : 22}em;overflow:auto"><table><tr>${head}</tr>${body}</table></div>`;
}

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
