import type { FieldWay } from "../../../../kernel-lib/src/protocol/uses";
import { askPipeline } from "../../kernel/panel-requests";
import { Component } from "../../ui/component";
import { choice, field, hint } from "../../ui/controls";
import { element, fill } from "../../ui/dom";
import { LatestTask } from "../../ui/latest-task";
import type { SheetHost } from "./sheet";

/** Lights the way of one of a transform's fields in the graph. The choice outlasts an edit of the file. */
export class FieldFollower extends Component {
  private readonly finding = this.own(new LatestTask((fault) => this.show([], fault)));
  private chosen = "";

  constructor(private readonly host: SheetHost) {
    super(element("div"));
  }

  offer(name: string): void {
    const { link, target } = this.host.model;
    if (!link) return;
    this.finding.run(
      (signal) => askPipeline(link, "fieldWays", { target, name }, signal),
      (ways) => this.show(ways),
    );
  }

  private show(ways: readonly FieldWay[], fault?: string): void {
    const { trans } = this.host;
    const label = trans.__("Follow a field");
    const names = ways.map((way): [string, string] => [way.field, way.field]);
    const select = choice(label, [["", trans.__("None")], ...names]);
    const light = (): void => {
      const way = ways.find((each) => each.field === this.chosen);
      select.value = way?.field ?? "";
      this.host.highlight(way ? new Set(way.transforms) : null, way?.hops);
    };
    select.addEventListener("change", () => {
      this.chosen = select.value;
      light();
    });
    fill(this.node, ways.length > 0 && field(label, select), fault ? hint(fault) : null);
    light();
  }
}
