import { PathExt } from "@jupyterlab/coreutils";
import { Component } from "../ui/component";
import { promptBox, textButton } from "../ui/controls";
import { div, element } from "../ui/dom";
import { ExecutionList } from "./execution-list";
import { type Destination, historyChanged, HistorySource, type Services } from "./history-source";
import { Trail } from "./trail";

/** Hop itself may record a run at any time, and few locations can tell of it. */
const POLL_MILLISECONDS = 3000;

/** The executions of the project around the file browser's folder. One that is chosen opens in the main area. */
export class ExecutionsSidebar extends Component {
  private readonly list: ExecutionList;
  private readonly environment: HTMLInputElement;
  /** From the server's root. */
  private folder?: string;
  private timer = 0;

  constructor(
    private readonly services: Services,
    private readonly currentFolder: () => string,
    isVisible: () => boolean,
  ) {
    const { trans } = services.core;
    super(div("hop-Root hop-ExecutionsSidebar"));
    this.environment = promptBox(trans.__("Environment"), {
      title: trans.__("An environment that Hop knows, or the path of its file from the server's root"),
    });
    this.environment.addEventListener("change", () => this.list.change(this.source()));
    this.list = this.own(
      new ExecutionList(services, this.source(), {}, (destination) => this.open(destination)),
    );
    this.list.toolbar.append(this.environment);
    this.node.append(element("h2", {}, trans.__("Hop Executions")), this.list.node);
    historyChanged.connect(() => isVisible() && this.refresh(false), this);
  }

  refresh(mayStartKernel: boolean): void {
    const { trans, kernels } = this.services.core;
    this.hide();
    this.pollAfter(POLL_MILLISECONDS);
    if (!mayStartKernel && kernels.shared.kernelId === null) {
      const start = textButton(trans.__("Start a kernel"), () => this.refresh(true));
      return this.list.say(trans.__("A kernel reads the executions, and none is running."), start);
    }
    if (this.folder === this.currentFolder()) return this.list.refresh();
    this.folder = this.currentFolder();
    this.list.change(this.source());
  }

  hide(): void {
    clearTimeout(this.timer);
    this.timer = 0;
  }

  /** A location that fails is asked ever more rarely: it may count wrong logins. */
  private pollAfter(milliseconds: number): void {
    const timer = (this.timer = window.setTimeout(() => {
      const goOn = (pause: number): void => void (timer === this.timer && this.pollAfter(pause));
      if (!this.services.core.kernels.shared.isReady || document.hidden) goOn(milliseconds);
      else if (this.folder === undefined) this.refresh(false);
      else
        this.list.catchUp().then(
          () => goOn(POLL_MILLISECONDS),
          () => goOn(2 * milliseconds),
        );
    }, milliseconds));
  }

  private source(): HistorySource {
    const folder = this.currentFolder();
    const environment = this.environment.value.trim() || undefined;
    return new HistorySource(
      () => this.services.core.kernels.ready(),
      (link) => {
        const fromKernel = (path: string): string =>
          PathExt.relative(`/${PathExt.dirname(link.path)}`, `/${path}`) || ".";
        const isServedFile = environment && /^[^/].*\.json$/i.test(environment);
        return {
          folder: fromKernel(folder),
          environment: isServedFile ? fromKernel(environment) : environment,
        };
      },
    );
  }

  private open(destination: Destination): void {
    const trail: Trail = new Trail(this.services, (wasFirst) => wasFirst && trail.dispose());
    trail.go(destination);
    this.services.openTab("execution", this.services.core.trans.__("Execution: %1", destination.name), trail);
  }
}
