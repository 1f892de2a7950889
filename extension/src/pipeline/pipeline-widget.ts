import type { TranslationBundle } from "@jupyterlab/translation";
import { type Menu, Widget } from "@lumino/widgets";
import type { GraphHop } from "../../../kernel-lib/src/protocol/graph";
import { selectorsOf, streamOnHop, usedOutputs } from "../../../kernel-lib/src/protocol/graph-streams";
import { streamLabel } from "../../../kernel-lib/src/protocol/labels";
import type { PipelineAction } from "../../../kernel-lib/src/protocol/pipeline-actions";
import type { FieldWay } from "../../../kernel-lib/src/protocol/uses";
import { withOutcomes } from "../../../kernel-lib/src/protocol/workflow";
import type { Preferences } from "../preferences";
import { div, keepFromNotebook } from "../ui/dom";
import { type MenuItem, openMenu } from "../ui/menu";
import { ActionRunner, type Services } from "./action-runner";
import { ActivityBar } from "./activity-bar";
import { type GraphChoice, GraphView } from "./graph-view";
import { withOverlays } from "./overlays";
import { PipelineHeader } from "./pipeline-header";
import type { PipelineModel } from "./pipeline-model";
import { type FileTab, RowsPane } from "./rows-pane";
import { CachesSheet } from "./sheets/caches-sheet";
import { CaptureSheet } from "./sheets/capture-sheet";
import { ReplaySheet } from "./sheets/replay-sheet";
import { RunSheet } from "./sheets/run-sheet";
import { SettingsSheet } from "./sheets/settings-sheet";
import type { Sheet, SheetHost, SheetRequest } from "./sheets/sheet";
import { StepSheet } from "./sheets/step-sheet";

/** The workbench: a pipeline's graph, all that can be done by pointing at it, and the rows that come of that. */
export class PipelineWidget extends Widget implements SheetHost {
  readonly trans: TranslationBundle;
  readonly preferences: Preferences;
  readonly runner: ActionRunner;
  private readonly view: GraphView;
  private readonly rows: RowsPane;
  private readonly stage: HTMLElement;
  private readonly parts: { dispose(): void }[];
  private sheet: Sheet | null = null;
  private menu: Menu | null = null;
  /** The user has asked for another graph, which gets the focus when it comes. */
  private isLeading = false;

  /** Takes over `model`, and disposes it with itself. See `PipelineHeader` for `name` and `absence`. */
  constructor(
    readonly model: PipelineModel,
    services: Services,
    name: string | null,
    absence: HTMLElement,
    tab: FileTab | null = null,
  ) {
    super();
    this.addClass("hop-Root");
    this.addClass("hop-Pipeline");
    this.trans = services.core.trans;
    this.preferences = services.core.preferences;
    const rows = (this.rows = new RowsPane(services, tab));
    this.runner = new ActionRunner(model, { core: services.core, workspaces: rows }, this.node);
    this.view = new GraphView(this.trans);
    const activity = new ActivityBar(this.runner, this.trans, rows, () => this.view.focus());
    const header = new PipelineHeader(this, name, absence, activity, rows);
    this.parts = [header, activity, this.view, this.runner, rows, model];
    const panes = div("hop-Pipeline-panes", this.view.node, rows.splitter.node, rows.node);
    this.stage = div("hop-Pipeline-stage", panes);
    this.node.append(header.node, this.stage);
    const sizes = new ResizeObserver(() =>
      rows.splitter.report((100 * this.view.node.offsetHeight) / Math.max(1, panes.offsetHeight)),
    );
    sizes.observe(this.view.node);
    this.parts.push({ dispose: () => sizes.disconnect() });
    rows.changed.connect(this.arrange, this);
    keepFromNotebook(this.node);
    this.view.chosen.connect(this.onChosen, this);
    model.changed.connect(this.draw, this);
    this.runner.changed.connect(this.draw, this);
    this.draw();
  }

  override dispose(): void {
    if (this.isDisposed) return;
    for (const part of [this.menu, this.sheet, ...this.parts]) part?.dispose();
    super.dispose();
  }

  focus(): void {
    (this.sheet ?? this.view).focus();
  }

  highlight(section: ReadonlySet<string> | null, hops?: FieldWay["hops"]): void {
    this.view.highlight(section, hops);
  }

  showSheet(request: SheetRequest | null): void {
    const hadFocus = this.sheet?.node.contains(document.activeElement);
    this.sheet?.dispose();
    this.view.highlight(null);
    this.view.markChosen(null);
    this.sheet = request && this.sheetFor(request);
    this.stage.classList.toggle("hop-mod-sheet", this.sheet !== null);
    if (this.sheet) this.stage.append(this.sheet.node);
    if (this.sheet || hadFocus) this.focus();
  }

  showAction(path: readonly string[] | null): void {
    this.showSheet(null);
    this.isLeading = true;
    this.model.retarget({ action: path && { path, round: 1 } });
  }

  private sheetFor(request: SheetRequest): Sheet {
    if (request.kind === "settings") return new SettingsSheet(this);
    if (request.kind === "run") return new RunSheet(this);
    if ("streams" in request) return new CaptureSheet(this, request.kind, request.streams);
    if (request.kind === "caches") return new CachesSheet(this, request.transform);
    if (request.kind === "step") {
      this.view.markChosen(request.transform);
      return new StepSheet(this, request.transform, this.transformMenu(request.transform));
    }
    return new ReplaySheet(this, request.kind, request.transform, request.caches);
  }

  private draw(): void {
    const { graph, run, caches, state, description } = this.model;
    const { outcomes } = this.runner;
    const areCurrent =
      description?.callingActions &&
      outcomes?.revision === description.revision &&
      outcomes.loadKey === description.loadKey;
    this.node.dataset.state = state;
    this.toggleClass("hop-mod-workflow", description?.callingActions !== undefined);
    this.toggleClass("hop-mod-action", description?.action !== undefined);
    this.view.show(
      withOverlays(
        outcomes && areCurrent ? withOutcomes(graph, outcomes.actions, description.action?.path) : graph,
        run,
        caches,
        this.trans,
      ),
    );
    if (this.isLeading && state === "live") this.view.focus();
    this.isLeading &&= state === "loading";
    this.view.isInteractive = state === "live";
    if (state === "saved") this.showSheet(null);
    if (description && state === "live") this.rows.follow(description.file);
    this.arrange();
  }

  private arrange(): void {
    const { isEmpty, graphSize } = this.rows;
    const { graph, description } = this.model;
    const shownStream = !description?.callingActions && this.rows.shownStream(description?.action?.pipeline);
    this.toggleClass("hop-mod-rows", !isEmpty);
    this.toggleClass("hop-mod-sized", graphSize !== undefined);
    this.node.style.setProperty("--hop-graph-size", `${graphSize ?? 0}%`);
    const label = shownStream && streamLabel({ ...shownStream, copy: undefined });
    this.view.markShown(graph.hops.filter((hop) => streamLabel(streamOnHop(graph, hop)) === label));
  }

  private onChosen(_view: GraphView, { part: { hop, transform }, isMenu, at }: GraphChoice): void {
    const isWorkflow = this.model.description?.callingActions !== undefined;
    if (isWorkflow) return this.showSheet({ kind: "step", transform: hop ? hop.to : transform.name });
    if (hop && (!isMenu || hop.kind === "disabled")) return this.showRows(hop);
    if (transform && !isMenu) {
      if (!this.sheet?.pick?.(transform.name)) this.showSheet({ kind: "step", transform: transform.name });
      return;
    }
    this.menu?.dispose();
    this.menu = openMenu(hop ? this.hopMenu(hop) : this.transformMenu(transform.name), at.x, at.y);
    this.menu.activateNextItem();
  }

  private transformMenu(transform: string): MenuItem[][] {
    const { trans } = this;
    const { graph, description } = this.model;
    if (description?.callingActions) {
      const path = [...(description.action?.path ?? []), transform];
      return [
        description.callingActions
          .filter(({ name }) => name === transform)
          .map(({ isWorkflow }) => ({
            label: isWorkflow ? trans.__("Open its workflow") : trans.__("Open its pipeline"),
            execute: () => this.showAction(path),
          })),
      ];
    }
    const streams = usedOutputs(graph, transform);
    const captures = [
      this.opener(trans.__("Inspect data…"), { kind: "inspect", streams }),
      this.opener(trans.__("Record complete cache…"), { kind: "record", streams }),
    ];
    if (description?.action) return [captures];
    return [
      [...captures, this.opener(trans.__("Caches / replay…"), { kind: "caches", transform })],
      [
        this.opener(trans.__("Run TO…"), { kind: "to", transform }),
        this.opener(trans.__("Run FROM…"), { kind: "from", transform }),
        this.opener(trans.__("Run BETWEEN…"), { kind: "between", transform }),
      ],
    ];
  }

  private hopMenu(hop: GraphHop): MenuItem[][] {
    const { trans } = this;
    const streams = [streamOnHop(this.model.graph, hop)];
    return [
      [
        { label: trans.__("Show rows"), execute: () => this.showRows(hop) },
        {
          label: trans.__("Insert as cell"),
          execute: () => this.runner.insert(this.rowsAction(hop)),
        },
      ],
      [
        this.opener(trans.__("Inspect data…"), { kind: "inspect", streams }),
        this.opener(trans.__("Record complete cache…"), { kind: "record", streams }),
      ],
    ];
  }

  private opener(label: string, request: SheetRequest): MenuItem {
    return { label, execute: () => this.showSheet(request) };
  }

  private showRows(hop: GraphHop): void {
    const title = `${hop.from} → ${hop.to}`;
    const streams = [streamOnHop(this.model.graph, hop)];
    if (hop.kind === "disabled")
      this.runner.refuse(title, this.trans.__("This hop is disabled, so it carries no rows."));
    else
      this.runner.run(title, this.rowsAction(hop), () => this.showSheet({ kind: "inspect", streams }), true);
  }

  private rowsAction(hop: GraphHop): PipelineAction {
    const { graph } = this.model;
    return {
      call: "inspect",
      streams: selectorsOf(graph, [streamOnHop(graph, hop)]),
      options: { size: this.preferences.sampleSize },
    };
  }
}
