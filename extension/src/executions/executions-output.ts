import { Widget } from "@lumino/widgets";
import * as z from "zod/mini";
import { EXECUTION_STATUSES, EXECUTIONS_FORMAT_VERSION } from "../../../kernel-lib/src/protocol/executions";
import type { KernelLink } from "../kernel/kernel-link";
import { readSavedOutput } from "../saved-output";
import { keepFromNotebook } from "../ui/dom";
import { ExecutionList } from "./execution-list";
import { HistorySource, type Services } from "./history-source";
import { Trail } from "./trail";

const text = z.optional(z.string());
const flag = z.optional(z.boolean());
const status = z.enum(EXECUTION_STATUSES);

const savedExecutions = z.object({
  version: z.literal(EXECUTIONS_FORMAT_VERSION),
  handle: z.string(),
  location: z.string(),
  locations: z.array(z.string()),
  project: text,
  timeZone: z.string(),
  query: z.object({
    name: text,
    since: text,
    before: text,
    topLevel: flag,
    allProjects: flag,
    status: z.optional(status),
    type: z.optional(z.enum(["Pipeline", "Workflow"])),
    limit: z.optional(z.number()),
  }),
  items: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      type: z.enum(["Pipeline", "Workflow"]),
      status,
      startedAt: z.iso.datetime(),
      seconds: z.optional(z.number()),
    }),
  ),
  next: text,
  faults: z.array(z.string()),
});

/** Shows the page that was saved. The kernel is asked only when the user acts. */
export function openExecutions(data: unknown, link: KernelLink | null, services: Services): Widget {
  const { trans } = services.core;
  const saved = readSavedOutput(data, savedExecutions, EXECUTIONS_FORMAT_VERSION, trans);
  const liveLink = async (): Promise<KernelLink> => {
    if (link?.isReady) return link;
    throw new Error(trans.__("This is the list as it was saved. Run its cell to browse the executions."));
  };
  const source = new HistorySource(liveLink, () => ({ handle: saved.handle }), saved.location);
  const trail = new Trail(services, () => list.refresh());
  const list = new ExecutionList(services, source, saved.query, trail.go);
  list.show(saved, saved);
  trail.push(trans.__("the list"), list);
  trail.node.classList.add("hop-mod-inline");
  keepFromNotebook(trail.node);
  const widget = new Widget({ node: trail.node });
  widget.disposed.connect(() => trail.dispose());
  return widget;
}
