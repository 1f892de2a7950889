import { chunksOf } from "../../collections";
import { InspectorError, messageOf } from "../../errors";
import { member } from "../../pipeline/json-file";
import type { EntryStore } from "../caching/caching-backend";
import { entryDocument, merged, outlinesOf, updateTimeOf } from "../caching/entries";
import { type CacheEntry, entryShape, readDocument } from "../documents";
import { type Outline, restOf, type Stretch, type StretchRequest } from "../listing";
import type { Settings } from "../settings";
import { anyOf, SearchQueries } from "./search-queries";
import { SearchError, type SearchRequest, type SearchServer } from "./search-server";

interface Hit {
  readonly _id: string;
  readonly _index: string;
  readonly _source: { readonly id?: unknown };
  readonly sort: number[];
}

interface Answer {
  readonly hits: { readonly hits: Hit[] };
  readonly _scroll_id?: string;
}

const PROJECT_ID = { projectId: { type: "keyword" } };
const UNINDEXED = { type: "object", enabled: false };
const COMMON_PROPERTIES = {
  id: { type: "text" },
  name: { type: "text" },
  ...PROJECT_ID,
  childExecutions: UNINDEXED,
  childExecutionStates: UNINDEXED,
  childExecutionData: UNINDEXED,
};
const WITHOUT_LARGE_PARTS = {
  excludes: ["childExecutionData", "*.executorXml", "*.metadataJson", "*.loggingText"],
};
const IDS_PER_QUERY = 100;
const HITS_PER_ANSWER = 500;
const MAX_WINDOW = 10_000;

/** One document for each pipeline or workflow. Hop sometimes leaves several, which count as one. */
export class SearchEntries implements EntryStore {
  private readonly index: string;
  private mapped?: SearchQueries;

  constructor(
    private readonly server: SearchServer,
    private readonly settings: Settings,
  ) {
    this.index = settings.required("indexName");
    if (!/^[^-_+.\sA-Z\\/*?"<>|,#:`][^\sA-Z\\/*?"<>|,#:`]*$/.test(this.index))
      throw new InspectorError(
        `"${this.index}" cannot be the name of an index. Use small letters, digits, - and _.`,
      );
  }

  async createIndex(): Promise<string> {
    this.mapped = undefined;
    const queries = await this.readMapping();
    if (queries?.has("projectId")) return `The index ${this.index} is complete.`;
    if (queries) {
      await this.send("PUT", "/_mapping", { body: { properties: PROJECT_ID } });
      return `The field projectId was added to the index ${this.index}.`;
    }
    const properties = { ...COMMON_PROPERTIES, ...this.server.properties };
    const body = {
      mappings: { date_detection: false, properties },
      settings: { "index.mapping.total_fields.limit": 500 },
    };
    await this.send("PUT", "", { body }).catch(unless("resource_already_exists_exception"));
    return `The index ${this.index} was created.`;
  }

  /** The mapping that a server would guess for a new index overflows after a few runs. */
  async prepare(): Promise<void> {
    this.mapped ??= await this.readMapping();
    if (!this.mapped) this.settings.log(await this.createIndex());
  }

  async load(id: string): Promise<CacheEntry | undefined> {
    return entriesOf(await this.documentsOf([id], true)).get(id);
  }

  async save(entry: CacheEntry, stored: CacheEntry | undefined): Promise<void> {
    const [first = { _index: this.index, _id: entry.id }, ...copies] = stored
      ? await this.documentsOf([entry.id], ["id"])
      : [];
    const document = { ...entryDocument(entry, this.settings.timeZone), projectId: entry.projectId };
    await this.bulk([{ index: { _index: first._index, _id: first._id } }, document]);
    // Only now, because the copies may hold what the first one lacked.
    await this.bulk(copies.map(deletionOf));
  }

  async related(ids: readonly string[]): Promise<Outline[]> {
    const hits = await this.matching(["id", "execution.parentId"], ids, WITHOUT_LARGE_PARTS);
    return [...entriesOf(hits, []).values()].flatMap(outlinesOf);
  }

  async newest(request: StretchRequest): Promise<Stretch> {
    const places = await this.newestIds(request);
    const faults: string[] = [];
    const entries = entriesOf(
      await this.documentsOf(
        places.map(([id]) => id),
        WITHOUT_LARGE_PARTS,
      ),
      faults,
    );
    const items = places.flatMap(([id, position]) => {
      const entry = entries.get(id);
      return entry ? [{ position, outline: outlinesOf(entry)[0] }] : [];
    });
    return {
      items,
      faults,
      rest: restOf(
        places.map(([, position]) => position),
        request.count,
      ),
    };
  }

  async remove(ids: readonly string[]): Promise<void> {
    for (const chunk of chunksOf(ids, HITS_PER_ANSWER))
      await this.bulk((await this.documentsOf(chunk, ["id"])).map(deletionOf));
  }

  close(): Promise<void> {
    return this.server.close();
  }

  private async newestIds({ filter, from, count }: StretchRequest): Promise<[string, number][]> {
    if (count > MAX_WINDOW)
      throw new InspectorError(`More than ${MAX_WINDOW / 2} of its documents have the same date.`);
    const queries = await this.queries();
    const { sortField } = this.server;
    const conditions = [...queries.filter(filter), ...queries.range(sortField, { lte: from })];
    const own = conditions.length === 0 && (await this.server.newestIds?.(this.index, count));
    if (own) return own;
    const body = {
      query: { bool: { filter: conditions } },
      sort: [queries.sort(sortField)],
      size: count,
      _source: ["id"],
    };
    return (await this.search(body)).hits.hits.map(({ _source, sort }) => [String(_source.id), sort[0]]);
  }

  private async documentsOf(ids: readonly string[], source: unknown): Promise<Hit[]> {
    const wanted = new Set<unknown>(ids);
    return (await this.matching(["id"], [...new Set(ids)], source)).filter(({ _source }) =>
      wanted.has(_source.id),
    );
  }

  private async matching(fields: string[], ids: readonly string[], source: unknown): Promise<Hit[]> {
    const queries = await this.queries();
    const hits: Hit[] = [];
    for (const chunk of chunksOf(ids, IDS_PER_QUERY)) {
      const query = anyOf(...fields.flatMap((field) => chunk.map((id) => queries.phrase(field, id))));
      const body = { query, size: HITS_PER_ANSWER, sort: ["_doc"], _source: source };
      const first = (await this.search(body)).hits.hits;
      for (const hit of first.length < HITS_PER_ANSWER ? first : await this.scrolled(body)) hits.push(hit);
    }
    return hits;
  }

  private async scrolled(body: Record<string, unknown>): Promise<Hit[]> {
    const hits: Hit[] = [];
    const scroll = "1m";
    const path = "/_search/scroll";
    let answer = await this.search(body, { scroll });
    while (answer.hits.hits.length > 0) {
      hits.push(...answer.hits.hits);
      answer = (await this.server.send({
        method: "POST",
        path,
        body: { scroll, scroll_id: answer._scroll_id },
      })) as Answer;
    }
    // A failure does no harm, since a scroll also expires by itself.
    await this.server
      .send({ method: "DELETE", path, body: { scroll_id: answer._scroll_id } })
      .catch(() => undefined);
    return hits;
  }

  private async search(body: Record<string, unknown>, options: Record<string, string> = {}): Promise<Answer> {
    const querystring = { ...options, allow_partial_search_results: "false" };
    return (await this.send("POST", "/_search", {
      querystring,
      body: { ...body, track_total_hits: "scroll" in options },
    })) as Answer;
  }

  private async bulk(bulkBody: Record<string, unknown>[]): Promise<void> {
    if (bulkBody.length === 0) return;
    const answer = await this.send("POST", "/_bulk", { querystring: { refresh: "true" }, bulkBody });
    const { items } = answer as {
      items: Record<string, { status: number; error?: { type: string; reason: string } }>[];
    };
    for (const { status, error } of items.flatMap(Object.values))
      if (error) throw new SearchError(status, error.type, String(error.reason).slice(0, 300));
  }

  private async queries(): Promise<SearchQueries> {
    this.mapped ??= await this.readMapping();
    if (this.mapped) return this.mapped;
    throw new InspectorError(`There is no index ${this.index}. The first run that is recorded creates it.`);
  }

  private async readMapping(): Promise<SearchQueries | undefined> {
    const answer = await this.send("GET", "/_mapping", {}).catch(unless("index_not_found_exception"));
    if (answer === undefined) return undefined;
    return new SearchQueries(member(member(Object.values(answer as object)[0], "mappings"), "properties"));
  }

  private send(
    method: string,
    action: string,
    request: Omit<SearchRequest, "method" | "path">,
  ): Promise<unknown> {
    return this.server.send({ method, path: `/${encodeURIComponent(this.index)}${action}`, ...request });
  }
}

function unless(type: string): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof SearchError && error.type === type) return undefined;
    throw error;
  };
}

function deletionOf({ _index, _id }: Hit): Record<string, unknown> {
  return { delete: { _index, _id } };
}

/** By id. Without `faults`, a damaged document fails the call. */
function entriesOf(hits: readonly Hit[], faults?: string[]): Map<string, CacheEntry> {
  const documents = hits.flatMap(({ _id, _source }) => {
    try {
      return [readDocument(entryShape, _source, `The document ${_id}`)];
    } catch (error) {
      if (!faults) throw error;
      faults.push(messageOf(error));
      return [];
    }
  });
  const entries = new Map<string, CacheEntry>();
  for (const entry of documents.sort(
    (a, b) => updateTimeOf(a.executionState) - updateTimeOf(b.executionState),
  ))
    entries.set(entry.id, merged(entries.get(entry.id) ?? entry, entry));
  return entries;
}
