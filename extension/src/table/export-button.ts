import { Dialog, InputDialog, showDialog } from "@jupyterlab/apputils";
import type { TranslationBundle } from "@jupyterlab/translation";
import { downloadIcon } from "@jupyterlab/ui-components";
import { messageOf } from "../../../kernel-lib/src/errors";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { ExportAnswer, ExportParams } from "../../../kernel-lib/src/protocol/table-panel";
import type { LayerModel } from "../layers/layer-model";
import { Component } from "../ui/component";
import { confirmLoss, toolButton } from "../ui/controls";
import { type MenuItem, openMenu } from "../ui/menu";
import type { TableHost } from "./table-host";

const TABLE_FORMATS = { xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };
const MAP_FORMATS = { gpkg: "GeoPackage", geojson: "GeoJSON", fgb: "FlatGeobuf" };

/** Has the kernel write the rows and columns that the table shows. An export outlasts its table. */
export class ExportButton extends Component<HTMLButtonElement> {
  private running: AbortController | null = null;

  constructor(
    private readonly layer: LayerModel,
    private readonly host: TableHost,
    private readonly trans: TranslationBundle,
    private readonly notify: (message: string, lasts?: boolean) => void,
  ) {
    super(toolButton(trans.__("Export"), () => this.offer(), downloadIcon));
    this.node.setAttribute("aria-haspopup", "menu");
  }

  private offer(): void {
    const { layer, trans, running } = this;
    if (!layer.isLive) return this.notify(trans.__("An export needs a kernel that has the rows."));
    const items = (formats: Record<string, string>): MenuItem[] =>
      Object.entries(formats).map(([ending, name]) => ({
        label: `${name} (.${ending})…`,
        execute: () => void this.export(ending),
      }));
    const { left, bottom } = this.node.getBoundingClientRect();
    openMenu(
      running
        ? [[{ label: trans.__("Cancel the Export"), execute: () => running.abort() }]]
        : [items(TABLE_FORMATS), layer.geometryField === null ? [] : items(MAP_FORMATS)],
      left,
      bottom,
    );
  }

  private async export(ending: string): Promise<void> {
    const { layer, trans } = this;
    const { id, title, stream, fields } = layer.info;
    const stem = (title ?? stream.transform).replace(/\.\w+$/, "").replace(/[\\/:*?"<>|]/g, "-");
    const { value } = await InputDialog.getText({
      title: trans.__("Export the table"),
      label: trans.__("File, from the kernel's folder"),
      text: `${stem}.${ending}`,
      selectionRange: stem.length,
      okLabel: trans.__("Export"),
      required: true,
    });
    const link = this.host.link();
    if (!value || !link) return;
    const file = /\.[a-z]\w*$/i.test(value) ? value : `${value}.${ending}`;
    const { signal } = (this.running = new AbortController());
    const write = async (replace: boolean): Promise<ExportAnswer> => {
      const params: ExportParams = {
        ...{
          layer: id,
          view: layer.tableView,
          geometryField: layer.geometryField ?? undefined,
          file,
          replace,
        },
        fields: [...fields.keys()].filter((field) => !layer.hiddenColumns.has(field)),
      };
      this.notify(trans.__("Exporting…"), true);
      return (await link.request({ panel: "table", method: "export", params }, signal)) as ExportAnswer;
    };
    const mayReplace = (): Promise<boolean> =>
      confirmLoss(trans.__("Replace the file?"), trans.__("%1 is there already.", file), trans.__("Replace"));
    const tell = (heading: string, body: string): void =>
      void showDialog({ title: heading, body, buttons: [Dialog.okButton()] });
    try {
      const answer = (await write(false)) ?? ((await mayReplace()) ? await write(true) : null);
      const done =
        answer &&
        trans._n("Wrote %2 row to %3", "Wrote %2 rows to %3", answer.rows, countText(answer.rows), file);
      this.notify(done ?? "");
      if (done && answer.notes.length > 0) tell(done, answer.notes.join(" "));
    } catch (error) {
      this.notify("");
      if (!signal.aborted) tell(trans.__("Nothing was exported"), messageOf(error));
    } finally {
      this.running = null;
    }
  }
}
