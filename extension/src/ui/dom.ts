import type { Shape } from "../../../kernel-lib/src/protocol/markup";

export type Child = Node | string | null | false;
type Attributes = Record<string, string | number | boolean | undefined>;

/** Strings become text nodes: nothing that passes through here is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, String(value));
  }
  fill(node, ...children);
  return node;
}

export function div(className: string, ...children: Child[]): HTMLDivElement {
  return element("div", { class: className }, ...children);
}

export function span(className: string, ...children: Child[]): HTMLSpanElement {
  return element("span", { class: className }, ...children);
}

/** A part that a screen reader announces by its role and label. */
export function labelledDiv(
  className: string,
  role: string,
  label: string,
  ...children: Child[]
): HTMLElement {
  return element("div", { class: className, role, "aria-label": label }, ...children);
}

export function fill(node: HTMLElement, ...children: Child[]): void {
  node.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/** Makes `children` the parent's children, and leaves those in place that it has already. */
export function reconcile(parent: HTMLElement, children: HTMLElement[]): void {
  const wanted = new Set<Element>(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

export function clamp(value: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(value, highest));
}

/** Measures text in JupyterLab's interface font, without a layout of the page. */
export function textMeasurer(): (text: string) => number {
  const style = getComputedStyle(document.body);
  const context = document.createElement("canvas").getContext("2d")!;
  context.font = ["--jp-ui-font-size1", "--jp-ui-font-family"]
    .map((name) => style.getPropertyValue(name))
    .join(" ");
  return (text) => context.measureText(text).width;
}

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

/** Where an arrow key, Home or End leads from a position in a list; null for any other key. */
export function positionByArrow({ key }: KeyboardEvent, position: number, count: number): number | null {
  if (key === "Home" || key === "End") return key === "Home" ? 0 : count - 1;
  if (key === "ArrowUp" || key === "ArrowLeft") return Math.max(0, position - 1);
  return key === "ArrowDown" || key === "ArrowRight" ? Math.min(count - 1, position + 1) : null;
}

export function moveFocusByArrow(event: KeyboardEvent, controls: HTMLElement[]): void {
  const position = positionByArrow(event, controls.indexOf(event.target as HTMLElement), controls.length);
  if (position === null) return;
  event.preventDefault();
  controls[position].focus();
}

/** Keeps a widget's keys and clicks from the notebook around it. */
export function keepFromNotebook(node: HTMLElement): void {
  node.addEventListener("keydown", (event) => {
    // In a notebook, plain keys are commands: X would cut the cell whose table has the focus.
    const runsCell = event.key === "Enter" && (event.shiftKey || event.altKey);
    const isShortcut = event.ctrlKey || event.metaKey || runsCell || event.key === "Escape";
    if (event.defaultPrevented || !isShortcut) event.stopPropagation();
  });
  node.addEventListener("mousedown", (event) => {
    // The notebook would select a range of cells.
    if (event.shiftKey) event.stopPropagation();
  });
}

export function onEscape(node: HTMLElement, action: () => void): void {
  node.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    action();
  });
}
