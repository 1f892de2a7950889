import { availableParallelism, freemem, hostname, networkInterfaces, totalmem } from "node:os";
import type { ConfigureContext, RunContext, Variation } from "../../../engine/transform";
import { Refusal } from "../../../errors";
import type { ValueType } from "../../../values/field";
import type { Value } from "../../../values/value";
import { counterField } from "../../options/added-fields";
import { rowByRow } from "../../steps/row-by-row";
import { type AddedValue, addingValues } from "./added-values";
import { periodBoundary } from "./periods";

const OF_RESULT = "previous result ";

export const systemInfo = rowByRow({
  ids: ["SystemInfo"],
  label: "Get system info",
  family: "input",
  nature: { kind: "pure", varies: "clock" },
  resultFigures: (settings) =>
    settings
      .children("fields/field")
      .flatMap((line) => line.text("type")?.trim().split(OF_RESULT).slice(1) ?? []),
  configure(settings, context) {
    const added = settings.children("fields/field").map((element): AddedValue => {
      const name = element.text("name") ?? "";
      const [type, value, varies] = sourceOf(element.text("type")?.trim() ?? "", context);
      return {
        field: type === "Integer" ? counterField(name, context.environment) : { name, type },
        value,
        varies,
      };
    });
    return addingValues(added, context);
  },
});

type Source = [ValueType, AddedValue["value"], Variation?];

function sourceOf(code: string, context: ConfigureContext): Source {
  const constant = (type: ValueType, value: Value, varies?: Variation): Source => [type, () => value, varies];
  const boundary = periodBoundary(code, context.environment);
  if (boundary) return ["Date", () => boundary(Date.now()), "clock"];
  switch (code.toLowerCase()) {
    case "system date (variable)":
      return ["Date", () => new Date(), "clock"];
    case "system date (fixed)":
    case "end date range":
      return ["Date", ({ shared }: RunContext) => shared("start date", () => new Date()), "clock"];
    case "copy of transform":
      return ["Integer", ({ copy }) => BigInt(copy)];
    case "pipeline name":
      return constant("String", context.variables.get("Internal.Pipeline.Name") ?? null);
    case "pipeline file name":
      return constant(
        "String",
        context.resolvePath(
          context.variables.resolve(
            "${Internal.Pipeline.Filename.Directory}/${Internal.Pipeline.Filename.Name}",
          ),
        ),
      );
    case "hostname":
    case "hostname real":
      return constant("String", hostname(), "machine");
    case "ip address":
      return constant("String", ownAddress(), "machine");
    case "current pid":
      return constant("Integer", BigInt(process.pid), "machine");
    case "available processors":
      return constant("Integer", BigInt(availableParallelism()), "machine");
    case "total physical memory size":
      return constant("Integer", BigInt(totalmem()), "machine");
    case "free physical memory size":
      return ["Integer", () => BigInt(freemem()), "machine"];
    case "workflow start date range":
    case "workflow end date range":
      return constant("Date", null);
  }
  if (code.startsWith(OF_RESULT)) {
    const { parent, source } = context.pipeline;
    const figure = code.slice(OF_RESULT.length);
    const value = parent ? undefined : source.previousResult?.[figure];
    if (figure === "log text") return constant("String", value ?? null, value ? "clock" : undefined);
    if (figure === "result" || figure === "is stopped") return constant("Boolean", value ?? false);
    return constant("Integer", BigInt(value ?? 0));
  }
  throw new Refusal(`The system information "${code}" is not supported.`);
}

function ownAddress(): string {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.find(({ family, internal }) => family === "IPv4" && !internal)?.address ?? "127.0.0.1";
}
