import { messageOf } from "../../../../kernel-lib/src/errors";
import { usedOutputs } from "../../../../kernel-lib/src/protocol/graph-streams";
import { streamLabel } from "../../../../kernel-lib/src/protocol/labels";
import type { CacheFacts } from "../../../../kernel-lib/src/protocol/pipeline-panel";
import { deleteCaches } from "../../caches/deletion";
import { askPipeline } from "../../kernel/panel-requests";
import { checkbox, hint, textButton, toggle } from "../../ui/controls";
import { div, element, fill } from "../../ui/dom";
import type { PipelineChange } from "../pipeline-model";
import { cacheItem } from "./cache-item";
import { type ReplayMode, Sheet, type SheetHost } from "./sheet";

/** "Caches / replay…": the pipeline's caches to open, delete, or choose as a replay's inputs. */
export class CachesSheet extends Sheet {
  private readonly chosen = new Set<string>();

  constructor(
    host: SheetHost,
    private readonly transform: string,
  ) {
    const { trans } = host;
    super(host, trans.__("Caches / replay at “%1”", transform));
    const replay = (label: string, kind: ReplayMode): HTMLElement =>
      textButton(label, () =>
        host.showSheet({ kind, transform, caches: this.chosen.size > 0 ? [...this.chosen] : undefined }),
      );
    this.footer.append(
      replay(trans.__("Run TO…"), "to"),
      replay(trans.__("Run FROM…"), "from"),
      replay(trans.__("Run BETWEEN…"), "between"),
    );
    host.model.changed.connect(this.onModelChanged, this);
    this.onModelChanged(null, "caches");
  }

  private onModelChanged(_model: unknown, change: PipelineChange): void {
    if (change !== "caches") return;
    const { host, trans } = this;
    const { caches, graph } = host.model;
    for (const id of this.chosen) if (!caches.some((cache) => cache.id === id)) this.chosen.delete(id);
    const hadFocus = this.body.contains(document.activeElement);
    const record = textButton(trans.__("Record complete cache…"), () =>
      host.showSheet({ kind: "record", streams: usedOutputs(graph, this.transform) }),
    );
    if (caches.length === 0) fill(this.body, hint(trans.__("This pipeline has no caches.")), record);
    else {
      const stale = caches.filter(({ freshness }) => freshness?.state === "stale");
      const deleter = (label: string, some: CacheFacts[]): HTMLElement | false =>
        some.length > 1 && textButton(label, () => this.delete(some));
      const list = element("ul", { class: "hop-List" }, ...caches.map((cache) => this.item(cache)));
      fill(
        this.body,
        hint(trans.__("A replay takes the newest fresh caches, unless you choose others.")),
        div(
          "hop-List-actions",
          deleter(trans.__("Delete the stale…"), stale),
          deleter(trans.__("Delete all…"), caches),
        ),
        list,
      );
    }
    if (hadFocus) this.focus();
  }

  private delete(caches: CacheFacts[]): void {
    const { link } = this.host.model;
    if (!link) return;
    this.showFault(null);
    deleteCaches(
      caches.map(({ id, stream }) => ({ id, name: streamLabel(stream) })),
      (id) => askPipeline(link, "deleteCache", { id }),
      this.trans,
    ).catch((error: unknown) => this.showFault(messageOf(error)));
  }

  private item(cache: CacheFacts): HTMLElement {
    const { host, trans } = this;
    const { id, stream, freshness } = cache;
    const open = textButton(trans.__("Open"), () =>
      host.runner.openCache(trans.__("Cache of %1", streamLabel(stream)), cache),
    );
    const remove = textButton(trans.__("Delete"), () => this.delete([cache]));
    const isInput = freshness !== undefined && stream.kind !== "INPUT";
    const use =
      isInput &&
      checkbox(trans.__("Replay from it"), this.chosen.has(id), (checked) =>
        toggle(this.chosen, id, checked),
      );
    return cacheItem(cache, trans, div("hop-List-actions", use, open, remove));
  }
}
