import { once } from "node:events";
import { chooseHop, hopsFound, userEnvironment } from "../../apache-hop/server/chosen-hop";
import { InspectorError, Refusal } from "../../errors";
import type { PipelineMethods, PipelineTarget } from "../../protocol/pipeline-panel";
import type { CallContext } from "../../system/worker-port";
import { callAction } from "../pipeline-view/actions";
import { Activities } from "../pipeline-view/activities";
import { watchCounts } from "../pipeline-view/counts";
import { describePipeline, sourceOfTarget, watchPipeline } from "../pipeline-view/description";
import { outlineSource } from "../pipelines/action-pipeline";
import { shownSource } from "../pipelines/pipeline";
import { cacheActions, openCache } from "../runs/cache-list";
import { distrust } from "../runs/hop-choices";
import { resultAnyway } from "../runs/result";
import type { Session } from "../session";
import type { ProjectService } from "../workers/project-worker";
import { handOver, type PanelOf } from "./panel";

/** Answers the pipeline widget. Its runs are the calls that a cell would make. */
export function pipelinePanel(session: Session): PanelOf<PipelineMethods> {
  const widgets = new Map<string, Activities>();

  function activitiesOf(target: PipelineTarget): Activities {
    const key = JSON.stringify(target.origin);
    const activities = widgets.get(key) ?? new Activities(session, target);
    widgets.set(key, activities);
    return activities;
  }

  /** Hands a request on to the process that reads pipelines. */
  const ofOutline =
    <Method extends keyof ProjectService>(method: Method) =>
    async (
      { target, ...rest }: { target: PipelineTarget },
      { signal }: CallContext,
    ): Promise<Awaited<ReturnType<ProjectService[Method]>>> => {
      const params = { ...rest, source: outlineSource(sourceOfTarget(target)) };
      return await session.projectReader.call(method, params as Parameters<ProjectService[Method]>[0], {
        signal,
      });
    };

  return {
    async watch({ target }, context) {
      const { origin } = target;
      if ("file" in origin || shownSource(origin.handle)) await watchPipeline(session, target, context);
    },

    async runs({ file, loadKey }, context) {
      watchCounts(session, file, loadKey, context);
      await once(context.signal, "abort");
    },

    async attend({ target }, context) {
      activitiesOf(target).attend(target, context);
      await once(context.signal, "abort");
    },

    describe: async ({ target }, { signal }) => (await describePipeline(session, target, signal)).description,

    geometryFields: ofOutline("geometryFields"),
    settings: ofOutline("stepSettings"),
    fieldChanges: ofOutline("fieldChanges"),
    fieldWays: ofOutline("fieldWays"),

    plan: async ({ target, action }, { signal }) =>
      (await callAction(session, target, { ...action, call: "replay" }, { planOnly: true, signal })).plan,

    run: (order) => activitiesOf(order.target).start(order),
    cancel: async ({ target }) => activitiesOf(target).cancel(),
    dismiss: async ({ target }) => activitiesOf(target).dismiss(),
    choose: async ({ target, choices }) => activitiesOf(target).choose(choices),
    received: async ({ target, id }) => activitiesOf(target).received(id),

    async sample({ target, action }, { signal }) {
      const options = { write: [], trust: [], signal };
      const result = await resultAnyway(callAction(session, target, { ...action, call: "inspect" }, options));
      const saved = await handOver(result);
      if (!saved) throw new InspectorError(result.status.error ?? "The run gave no layer.");
      return saved;
    },

    async useHop({ folder }) {
      if (!hopsFound(userEnvironment()).some((found) => found.folder === folder))
        throw new Refusal(`There is no longer an Apache Hop in ${folder}.`);
      await chooseHop(folder);
    },

    distrust: async ({ file, transform }) => void (await distrust(file, transform)),

    openCache: async ({ id }, { signal }) => handOver(await openCache(session, { id }, signal)),
    deleteCache: async ({ id }) => cacheActions(session, { id }).delete(),
  };
}
