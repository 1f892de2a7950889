import { parse } from "node:path";
import { InspectorError } from "../../errors";
import type { Provenance } from "../../protocol/caches-panel";
import { type Code, literal } from "../../protocol/cell-code";
import type { KernelSettings, PanelRequest } from "../../protocol/comm";
import type { RowCodeParams } from "../../protocol/table-panel";
import type { View } from "../../protocol/view";
import type { CallContext } from "../../system/worker-port";
import type { Session } from "../session";
import { cachesPanel } from "./caches-panel";
import { executionsPanel } from "./executions-panel";
import type { Panel } from "./panel";
import { pipelinePanel } from "./pipeline-panel";
import { tablePanel } from "./table-panel";

/** Answers the browser's panels for one session. */
export class Panels {
  private readonly panels: Record<PanelRequest["panel"], Panel>;

  constructor(private readonly session: Session) {
    this.panels = {
      pipeline: pipelinePanel(session),
      caches: cachesPanel(session),
      executions: executionsPanel(session),
      rows: rowsPanel(session),
      table: tablePanel(session),
      profile: profilePanel(session),
      settings: { set: (chosen: KernelSettings) => session.settings.choose(chosen) },
    };
  }

  async answer({ panel, method, params }: PanelRequest, context: CallContext): Promise<unknown> {
    if (!Object.hasOwn(this.panels, panel) || !Object.hasOwn(this.panels[panel], method))
      throw new InspectorError("The kernel and the extension are of different versions. Restart JupyterLab.");
    return this.session.calls.apart(() => this.panels[panel][method](params as never, context));
  }
}

/** Answers the charts in a table's headers. */
const profilePanel = (session: Session): Panel => ({
  field: async ({ layer, field, view }: { layer: string; field: number; view?: View }, { signal }) =>
    session.querier.call("profileField", { ...(await session.paramsOf(layer)), field, view }, { signal }),
});

interface RowPlace extends NonNullable<Provenance["call"]> {
  readonly key: object;
  readonly at?: string;
  readonly field: string;
}

function rowsPanel(session: Session): Panel {
  /** What a call needs to find a row of a layer again. `example` is for the user to write where we cannot. */
  async function placeOf(
    { layer: id, row, field }: RowCodeParams,
    example: string,
    signal: AbortSignal,
  ): Promise<RowPlace> {
    const { layer, workFolder } = await session.paramsOf(id);
    const { call } = session.layers.get(id).provenance ?? {};
    if (!call)
      throw new InspectorError(
        `It is not known how this layer's pipeline was loaded. Write ${example} in a cell.`,
      );
    const { stream, fields, streamFieldCount: fieldCount = fields.length } = layer.info;
    const request = {
      layer,
      row,
      fieldCount,
      mustBeFirst: field !== undefined,
      secrets: [...session.secrets],
      workFolder,
    };
    const key = Object.fromEntries(await session.analyser.call("keyOfRow", request, { signal }));
    const at = stream.kind === "INPUT" ? stream.peer : stream.transform;
    return { ...call, key, at, field: fields[field ?? 0].name };
  }

  return {
    /** The cell that saves a layer's stream as a unit test. */
    async saveTestCode({ layer: id }: { layer: string }): Promise<Code> {
      const { provenance } = session.layers.get(id);
      if (!provenance?.call) {
        throw new InspectorError(
          'It is not known how this layer\'s pipeline was loaded. Write saveTest(pipeline, "Transform", "name") in a cell.',
        );
      }
      const { transform } = (await session.paramsOf(id)).layer.info.stream;
      const name = `${parse(provenance.file ?? "").name} ${transform}`.replace(/[\\/:*?"<>|]/g, "-");
      return ["saveTest(", provenance.call.pipeline, `, ${literal(transform)}, ${literal(name)})`].flat();
    },

    /** The cell that traces a row of a layer. */
    async traceCode(params: RowCodeParams, { signal }: CallContext): Promise<Code> {
      const { pipeline, options, key, at } = await placeOf(
        params,
        "trace(pipeline, { field: value })",
        signal,
      );
      return ["trace(", pipeline, `, ${literal(key)}, ${literal({ at, ...options })})`].flat();
    },

    /** The cell that explains one of its values. */
    async explainCode(params: RowCodeParams, { signal }: CallContext): Promise<Code> {
      const { pipeline, options, key, at, field } = await placeOf(
        params,
        'explain(pipeline, "Transform", { where, field })',
        signal,
      );
      return [
        "explain(",
        pipeline,
        `, ${literal(at)}, ${literal({ where: key, field, ...options })})`,
      ].flat();
    },
  };
}
