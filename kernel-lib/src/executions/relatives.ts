import type { Backend } from "./backend";
import type { ExecutionRecord } from "./documents";
import { type Outline, outlineOf } from "./listing";
import type { ListRequest, Page } from "./paging";

/** `list` gives a page of the backend's runs. */
export async function parentRecord(
  backend: Backend,
  child: ExecutionRecord,
  list: (request: ListRequest) => Promise<Page>,
): Promise<ExecutionRecord | undefined> {
  const { parentId, startDate } = outlineOf(child);
  if (!parentId) return undefined;
  const parent = await backend.get(parentId);
  if (parent) return parent;
  // A caching location has an action only inside its workflow, which started a little earlier.
  const earlier = await list({ type: "Workflow", before: startDate + 1, projectId: "" });
  for (const { id } of earlier.items.filter(({ endDate }) => (endDate ?? Infinity) >= startDate)) {
    const action = await backend.get(parentId, id);
    if (action) return action;
  }
  return undefined;
}

/** Parents come before their children. */
export async function descendantsOf(backend: Backend, roots: readonly Outline[]): Promise<Outline[]> {
  const found = new Map<string, Outline>();
  const asked = new Set(roots.map(({ id }) => id));
  for (let parents = [...asked]; parents.length > 0;) {
    const children = await backend.childrenOf(parents);
    for (const child of children) found.set(child.id, child);
    parents = [...new Set(children.map(({ id }) => id))].filter((id) => !asked.has(id));
    for (const id of parents) asked.add(id);
  }
  return [...found.values()];
}

/** Children first, so that deleting again finishes what was cut short. */
export async function removeFamilies(backend: Backend, roots: readonly Outline[]): Promise<void> {
  await backend.remove([...roots, ...(await descendantsOf(backend, roots))].reverse());
}
