import type { KernelRequest } from "../protocol/comm";
import type { LayerRequest, WidgetState } from "../protocol/requests";
import { WHOLE_VIEW } from "../protocol/view";

interface Hold {
  readonly comm: string;
  readonly layer: string;
  opens: number;
  state?: WidgetState;
}

/** What each page holds of the layers, so that it can be undone for a page that is gone. */
export class WidgetHolds {
  /** The one whose state was set last comes last. */
  private holds: Hold[] = [];

  /** Notes an answered request, and gives the requests that must follow it. */
  note(comm: string, request: KernelRequest, result: unknown): LayerRequest[] {
    if ("panel" in request) return [];
    const { layer } = request;
    const hold = this.holds.find((other) => other.comm === comm && other.layer === layer);
    if (request.method === "open" && result === true) {
      if (hold) hold.opens++;
      else this.holds.push({ comm, layer, opens: 1 });
    } else if (request.method === "setState" && hold) {
      hold.state = request.params;
      this.holds = [...this.holds.filter((other) => other !== hold), hold];
    } else if (request.method === "close" && hold && --hold.opens === 0) return this.remove(hold);
    return [];
  }

  /** The requests that undo all that a comm has done. */
  drop(comm: string): LayerRequest[] {
    return this.holds
      .filter((hold) => hold.comm === comm)
      .flatMap((hold) => [
        ...this.remove(hold),
        ...Array.from({ length: hold.opens }, (): LayerRequest => ({ layer: hold.layer, method: "close" })),
      ]);
  }

  /** The layer's state becomes that of the widget which is left, if any. */
  private remove(hold: Hold): LayerRequest[] {
    const { layer } = hold;
    this.holds = this.holds.filter((other) => other !== hold);
    if (!hold.state) return [];
    const left = this.holds.findLast((other) => other.layer === layer && other.state);
    return [{ layer, method: "setState", params: left?.state ?? { view: WHOLE_VIEW, selection: [] } }];
  }
}
