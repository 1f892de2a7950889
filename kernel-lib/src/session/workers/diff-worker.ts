import { compare, type ComparisonRequest } from "../../analysis/diff/compare";
import { type CallContext, serve } from "../../system/worker-port";

const service = {
  compare: (request: ComparisonRequest, { signal }: CallContext) => compare(request, signal),
};
export type DiffService = typeof service;

serve(service);
