import { member } from "../../pipeline/json-file";
import type { ExecutionFilter } from "../listing";

export const anyOf = (...should: object[]): object => ({ bool: { should, minimum_should_match: 1 } });
const not = (query: object): object => ({ bool: { must_not: query } });

/** Queries that fit an index's mapping. Hop maps ids and names as words, so they may find too much. */
export class SearchQueries {
  constructor(private readonly properties: unknown) {}

  has(field: string): boolean {
    return member(this.properties, field) !== undefined;
  }

  phrase(field: string, query: string): object {
    return this.scoped(field, { match_phrase: { [field]: { query, zero_terms_query: "all" } } });
  }

  /** A run without the date counts as one of 1970. */
  sort(field: string): object {
    const path = this.nestedPath(field);
    return {
      [field]: { order: "desc", missing: 0, unmapped_type: "long", ...(path && { nested: { path } }) },
    };
  }

  range(field: string, bounds: Record<string, number | undefined>): object[] {
    if (Object.values(bounds).every((bound) => bound === undefined)) return [];
    const mapping = field.split(".").reduce((owner, step) => member(member(owner, "properties"), step), {
      properties: this.properties,
    } as unknown);
    // Without a format, a small number is taken for a year.
    const format = member(mapping, "type") === "date" ? "epoch_millis" : undefined;
    return [anyOf(this.scoped(field, { range: { [field]: { ...bounds, format } } }), this.lacks(field))];
  }

  filter({
    name = "",
    exactName,
    type,
    status,
    since,
    before,
    topLevel,
    projectId,
  }: ExecutionFilter): object[] {
    const words = (name.toLowerCase().match(/[a-z\d]+/g) ?? []).slice(0, 10);
    const queries = [
      ...words.map((word) => ({
        wildcard: { name: { value: `*${word.slice(0, 50)}*`, case_insensitive: true } },
      })),
      ...this.range("execution.executionStartDate", { gte: since, lt: before }),
      exactName && this.phrase("name", exactName),
      type && this.phrase("execution.executionType", type),
      status === "failed" && this.scoped("executionState", { term: { "executionState.failed": true } }),
      (status === "running" || status === "abandoned") && this.lacks("executionState.executionEndDate"),
      topLevel && this.lacks("execution.parentId"),
      projectId &&
        anyOf(this.phrase("projectId", projectId), { term: { projectId: "" } }, this.lacks("projectId")),
    ];
    return queries.filter((query) => typeof query === "object");
  }

  private lacks(field: string): object {
    return not(this.scoped(field, { exists: { field } }));
  }

  private scoped(field: string, query: object): object {
    const path = this.nestedPath(field);
    return path ? { nested: { path, query } } : query;
  }

  private nestedPath(field: string): string | undefined {
    const [path] = field.split(".");
    return member(member(this.properties, path), "type") === "nested" ? path : undefined;
  }
}
