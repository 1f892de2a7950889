import type { TranslationBundle } from "@jupyterlab/translation";
import { Signal } from "@lumino/signaling";
import {
  type GraphHop,
  type GraphTransform,
  HOP_KINDS,
  hopKey,
  type HopKind,
  hopSentence,
  type PipelineGraph,
  transformSentence,
} from "../../../kernel-lib/src/protocol/graph";
import type { Point } from "../../../kernel-lib/src/protocol/graph-layout";
import { graphPicture, hopLine } from "../../../kernel-lib/src/protocol/graph-picture";
import type { Shape } from "../../../kernel-lib/src/protocol/markup";
import { Component } from "../ui/component";
import { iconButton } from "../ui/controls";
import { div, draw, element, fill, span, svgElement } from "../ui/dom";
import { extentIcon, zoomInIcon, zoomOutIcon } from "../ui/icons";
import { Viewport } from "./viewport";
import type { FieldWay } from "../../../kernel-lib/src/protocol/uses";

const ZOOM_STEP = 1.25;
const DIRECTIONS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export type GraphPart =
  { transform: GraphTransform; hop?: undefined } | { hop: GraphHop; transform?: undefined };

/** A click, Enter or Space on a part; or, with `isMenu`, a right click or the menu key. */
export interface GraphChoice {
  part: GraphPart;
  isMenu: boolean;
  /** Where on the screen a menu belongs. */
  at: Point;
}

interface Item {
  readonly node: SVGGElement;
  part: GraphPart;
  centre: Point;
  sentence: string;
  drawn?: string;
}

/** A pipeline's graph to look at, with pan, zoom and the arrow keys. It runs nothing by itself. */
export class GraphView extends Component {
  readonly chosen = new Signal<this, GraphChoice>(this);
  private readonly picture: SVGSVGElement;
  private readonly notes = svgElement("g");
  private readonly viewport: Viewport;
  private readonly caption = span("hop-Graph-caption");
  private readonly legend = element("span", { class: "hop-Graph-legend", "aria-hidden": true });
  private items = new Map<string, Item>();
  /** The one part that Tab reaches. */
  private current: Item | undefined;
  private pointedAt: Item | undefined;
  private section: ReadonlySet<string> | null = null;
  private litHops?: ReadonlySet<string>;
  private interactive = false;

  constructor(
    private readonly trans: TranslationBundle,
    graph: PipelineGraph = { transforms: [], hops: [], notes: [] },
  ) {
    super(div("hop-Graph"));
    const label = trans.__("Pipeline graph. The arrow keys move between transforms and hops.");
    this.picture = svgElement("svg", { role: "group", "aria-label": label });
    this.picture.append(this.notes);
    this.viewport = this.own(new Viewport(this.picture));
    const zoom = span(
      "hop-Graph-zoom",
      iconButton(zoomOutIcon, trans.__("Zoom out of the graph"), () => this.viewport.zoom(1 / ZOOM_STEP)),
      iconButton(zoomInIcon, trans.__("Zoom into the graph"), () => this.viewport.zoom(ZOOM_STEP)),
      iconButton(extentIcon, trans.__("Fit the whole graph"), () => this.viewport.fit()),
    );
    this.node.append(this.viewport.node, div("hop-Graph-footer", this.caption, this.legend, zoom));
    this.picture.addEventListener("keydown", (event) => this.onKey(event));
    this.show(graph);
  }

  /** Makes transforms and hops buttons, which emit `chosen`. */
  set isInteractive(interactive: boolean) {
    this.interactive = interactive;
    this.node.classList.toggle("hop-mod-interactive", interactive);
    this.refresh();
  }

  /** Keeps the focus, the zoom and what has not changed, so it may be called several times a second. */
  show(graph: PipelineGraph): void {
    const { box, notes, hops, transforms } = graphPicture(graph);
    const before = this.items;
    this.items = new Map();
    const place = (key: string, part: GraphPart, centre: Point, shapes: Shape[]): void => {
      const sentence = part.hop ? hopSentence(part.hop) : transformSentence(part.transform);
      const item = Object.assign(before.get(key) ?? this.newItem(part), { part, centre, sentence });
      const drawn = JSON.stringify(shapes);
      if (item.drawn !== drawn) draw(item.node, shapes);
      item.drawn = drawn;
      before.delete(key);
      this.items.set(key, item);
    };
    for (const { transform, centre, shapes } of transforms)
      place(JSON.stringify(transform.name), { transform }, centre, shapes);
    for (const { hop, centre, shapes } of hops) place(hopKey(hop), { hop }, centre, shapes);
    for (const { node } of before.values()) node.remove();
    draw(this.notes, notes);
    this.viewport.setBox(box);
    this.showLegend(graph.hops);
    this.refresh();
  }

  /** Lights up these transforms and `hops`, by default all into them, and dims the rest. Null ends that. */
  highlight(section: ReadonlySet<string> | null, hops?: FieldWay["hops"]): void {
    this.section = section;
    this.litHops = hops && new Set(hops.map(hopKey));
    this.refresh();
  }

  /** Marks the hops whose rows are in the table. */
  markShown(hops: readonly GraphHop[]): void {
    const keys = new Set(hops.map(hopKey));
    for (const [key, { node }] of this.items) node.ariaCurrent = keys.has(key) ? "true" : null;
  }

  /** Marks the transform whose settings are shown. */
  markChosen(name: string | null): void {
    for (const { node, part } of this.items.values())
      if (part.transform) node.classList.toggle("hop-mod-chosen", part.transform.name === name);
  }

  /** It leaves the picture where it is, since a click may be under way. */
  focus(): void {
    this.current?.node.focus({ preventScroll: true });
  }

  private newItem(part: GraphPart): Item {
    const node = svgElement("g", { class: part.hop ? "hop-Graph-hop" : "hop-Graph-transform" });
    const item: Item = { node, part, centre: { x: 0, y: 0 }, sentence: "" };
    // Hops lie below transforms.
    if (part.hop) this.notes.after(node);
    else this.picture.append(node);
    const point = (at: Item | undefined): void => {
      this.pointedAt = at;
      this.showCaption();
    };
    node.addEventListener("pointerenter", () => point(item));
    node.addEventListener("pointerleave", () => point(undefined));
    node.addEventListener("focus", () => {
      [this.current, this.pointedAt] = [item, undefined];
      this.refresh();
    });
    node.addEventListener("blur", () => point(undefined));
    node.addEventListener("click", (event) => this.choose(item, false, event));
    node.addEventListener("contextmenu", (event) => this.choose(item, true, event));
    return item;
  }

  private choose({ node, part }: Item, isMenu: boolean, event: Event): void {
    if (!this.interactive) return;
    event.preventDefault();
    event.stopPropagation();
    const { right, top } = (node.querySelector(".hop-Graph-halo") ?? node).getBoundingClientRect();
    const at =
      part.hop && event instanceof MouseEvent ? { x: event.clientX, y: event.clientY } : { x: right, y: top };
    node.focus();
    this.chosen.emit({ part, isMenu, at });
  }

  private refresh(): void {
    if (this.current?.node.parentNode !== this.picture) this.current = this.items.values().next().value;
    for (const item of this.items.values()) {
      const { node, part, sentence } = item;
      node.setAttribute("tabindex", item === this.current ? "0" : "-1");
      node.setAttribute("role", this.interactive ? "button" : "img");
      node.setAttribute("aria-label", sentence);
      const isLit = part.hop
        ? (this.litHops?.has(hopKey(part.hop)) ?? this.section?.has(part.hop.to)) &&
          part.hop.kind !== "disabled"
        : this.section?.has(part.transform.name);
      node.classList.toggle("hop-mod-lit", isLit === true);
      node.classList.toggle("hop-mod-dimmed", isLit === false);
    }
    this.showCaption();
  }

  private showCaption(): void {
    const item = this.pointedAt ?? (this.current?.node.matches(":focus-visible") ? this.current : undefined);
    this.caption.textContent = this.caption.title = item?.sentence ?? "";
    this.legend.hidden = item !== undefined;
  }

  private showLegend(hops: readonly GraphHop[]): void {
    const { trans } = this;
    const names: Record<HopKind, string> = {
      main: trans.__("main"),
      target: trans.__("target"),
      error: trans.__("error"),
      info: trans.__("info"),
      success: trans.__("success"),
      failure: trans.__("failure"),
      always: trans.__("unconditional"),
      disabled: trans.__("disabled"),
    };
    const kinds = HOP_KINDS.filter((kind) => hops.some((hop) => hop.kind === kind));
    const sample = (kind: HopKind): SVGElement =>
      svgElement("svg", { viewBox: "-1 -6 32 12", width: 32, height: 12 }, hopLine(kind, 30));
    fill(
      this.legend,
      ...(kinds.length > 1 ? kinds : []).map((kind) => element("span", {}, sample(kind), names[kind])),
    );
  }

  private onKey(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    const { current } = this;
    if (!current || ctrlKey || metaKey || altKey) return;
    const transforms = [...this.items.values()].filter(({ part }) => part.transform);
    if (key === "ContextMenu" || (key === "F10" && shiftKey)) return this.choose(current, true, event);
    if ((key === "Enter" || key === " ") && !shiftKey) return this.choose(current, false, event);
    if (Object.hasOwn(DIRECTIONS, key)) this.neighbour(current, DIRECTIONS[key])?.node.focus();
    else if (key === "PageDown" || key === "PageUp")
      this.following(current, key === "PageDown" ? 1 : -1).node.focus();
    else if (key === "Home" || key === "End") transforms.at(key === "Home" ? 0 : -1)?.node.focus();
    else if (key === "+" || key === "=" || key === "-")
      this.viewport.zoom(key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP);
    else if (key === "0") this.viewport.fit();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The nearest part in a direction. One straight ahead beats a nearer one to the side. */
  private neighbour({ centre }: Item, direction: Point): Item | undefined {
    const costs = [...this.items.values()].flatMap((item) => {
      const [dx, dy] = [item.centre.x - centre.x, item.centre.y - centre.y];
      const ahead = dx * direction.x + dy * direction.y;
      return ahead > 0 ? [{ item, cost: ahead + 2 * Math.abs(dx * direction.y - dy * direction.x) }] : [];
    });
    return costs.sort((a, b) => a.cost - b.cost)[0]?.item;
  }

  /** In the order of the pipeline, which also reaches parts that lie on top of each other. */
  private following(item: Item, step: number): Item {
    const all = [...this.items.values()];
    return all[(all.indexOf(item) + step + all.length) % all.length];
  }
}
