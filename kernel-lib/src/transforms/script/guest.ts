/**
 * The code that runs inside the sandbox before any script: a function of the host's one entry point.
 * It is text, so that no compiler adds calls to helpers that do not exist in there.
 * Values cross as the JSON of `ScriptValue`.
 */
export const GUEST_SOURCE = String.raw`(function (host) {
  const { parse, stringify } = JSON;
  const scope = globalThis;
  const evaluate = eval;
  const javaObjects = new WeakMap();
  const [box, isFinite] = [Object, Number.isFinite];
  const handlers = new Map();
  let methods, inputs, outputs, rowScript, hasStatus;
  // The values of the rows in hand, and the answers that the host has not had yet.
  let batch, rowsLeft, position;
  let answers = [];
  let isStopped = false;

  function takeAnswers() {
    const taken = answers;
    answers = [];
    return taken;
  }

  // The host first gets the answers for the rows before this one, so all happens in the order of the rows.
  function call(name, values) {
    for (let index = 0; index < values.length; index++) values[index] = encode(values[index]);
    const answer = parse(host(stringify([name, values, takeAnswers()])));
    if (answer === null) isStopped = true;
    if (isStopped) throw new Error("stopped");
    if (typeof answer === "string") throw new Error(answer);
    return decode(answer[0]);
  }

  function encode(value, isNested) {
    if (typeof value === "string" || value === null || typeof value === "boolean") return value;
    if (value === undefined) return { kind: "undefined" };
    if (typeof value === "number") {
      if (value === 0 && 1 / value < 0) return { kind: "number", text: "-0" };
      return isFinite(value) ? value : { kind: "number", text: String(value) };
    }
    if (typeof value === "bigint") return { kind: "java", type: "BigNumber", value: String(value) };
    if (javaObjects.has(value)) return javaObjects.get(value);
    if (value instanceof String || value instanceof Number || value instanceof Boolean)
      return { kind: "boxed", value: encode(value.valueOf()) };
    if (value instanceof Date) return { kind: "date", millis: value.getTime() };
    if (!Array.isArray(value) || isNested) return { kind: "object", text: String(value) };
    const items = Array.from(value, (item) => encode(item, true));
    // Some Java objects have no text, and an array of them is on its way to putRow.
    const hasText = items.every((item) => !item?.lazy && !/Binary|Geometry|Internet/.test(item?.type));
    return { kind: "array", items, text: hasText ? String(value) : undefined };
  }

  function decode(wire) {
    if (wire === null || typeof wire !== "object") return wire;
    if (wire.kind === "boxed") return Object(decode(wire.value));
    if (wire.kind === "number") return Number(wire.text);
    if (wire.kind === "date") return new Date(wire.millis ?? NaN);
    if (wire.kind === "array") return wire.items.map(decode);
    return wire.kind === "java" ? javaObject(wire) : undefined;
  }

  function javaObject(wire) {
    const object = new Proxy({}, handlers.get(wire.type) ?? handlerOf(wire.type));
    javaObjects.set(object, wire);
    return object;
  }

  function handlerOf(type) {
    const refuse = (_, member) => call("refuse", ["the Java member " + type + "." + String(member)]);
    const handler = {
      get(_, member, object) {
        if (member === Symbol.toPrimitive) return (hint) => call("toPrimitive", [object, hint]);
        if (typeof member === "symbol") return undefined;
        if (!methods[type]?.includes(member)) return refuse(_, member);
        return (...values) => call(type + "." + member, [object, ...values]);
      },
      set: refuse,
      ownKeys: () => refuse(null, "*"),
    };
    handlers.set(type, handler);
    return handler;
  }

  // A field's plain value stands for its boxed form.
  function bindNext() {
    for (let index = 0, count = inputs.length; index < count; index++) {
      const value = batch[position++];
      scope[inputs[index]] = typeof value === "object" ? decode(value) : box(value);
    }
  }

  function define(target, name, value) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }

  define(String.prototype, "equals", function (other) { return String(this) === String(other); });
  define(String.prototype, "equalsIgnoreCase", function (other) { return call("equalsIgnoreCase", [this, other]); });
  define(Date.prototype, "toString", function () { return call("toPrimitive", [this, "string"]); });

  // Engines agree on few ways to write a date, so the host reads the text.
  const parseDate = Date.parse;
  function readDate(text) {
    const reading = call("readDate", [text]);
    if (Array.isArray(reading)) return new Date(...reading).getTime();
    return reading ? parseDate(text) : NaN;
  }
  // The host learns once of each.
  const reported = new Set();
  const report = (variation) => void (reported.has(variation) || (reported.add(variation), call("varies", [variation])));
  const { now } = Date, { random } = Math;
  define(Date, "now", () => (report("clock"), now()));
  define(Math, "random", () => (report("chance"), random()));
  let isExact = true;
  for (const name of "pow exp expm1 log log2 log10 log1p cbrt hypot sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh".split(" ")) {
    const compute = Math[name];
    define(Math, name, (...values) => {
      const result = compute(...values);
      // Not for a result with bits to spare.
      if (isExact && !Number.isSafeInteger(result * 1024)) isExact = call("inexact", [name]);
      return result;
    });
  }

  const isText = (value) => typeof value === "string" || value instanceof String || javaObjects.has(value);
  define(Date, "parse", readDate);
  define(scope, "Date", new Proxy(Date, {
    apply: (target) => (report("clock"), target()),
    construct(target, values) {
      if (values.length === 0) report("clock");
      return values.length === 1 && isText(values[0]) ? new target(readDate(values[0])) : new target(...values);
    },
  }));
  define(Date.prototype, "constructor", Date);

  const commands = {
    setUp(setup) {
      ({ methods, inputs, outputs } = setup);
      for (const name of setup.refused)
        Object.defineProperty(scope, name, { get: () => call("refuse", [name]), configurable: true });
      for (const [name, value] of setup.constants) scope[name] = decode(value);
      for (const name of setup.functions) define(scope, name, (...values) => call(name, values));
      const tabs = new Map(setup.tabs);
      define(scope, "LoadScriptFromTab", (...names) => {
        try {
          for (const name of names) evaluate(tabs.get(String(name)).toString());
        } catch (error) {
          if (setup.failsOnBadTabs) throw error;
        }
      });
    },
    bind(values) {
      [batch, position] = [values, 0];
      bindNext();
    },
    run(source) {
      evaluate(source);
    },
    // The script is compiled once, as a function. Inside "with", its variables are still those of the scope.
    compile({ source, variables, functions }) {
      for (const name of variables) if (!(name in scope)) scope[name] = undefined;
      const exported = functions.map((name) => "this." + name + "=" + name + ";").join("");
      rowScript = evaluate("(function(){with(this){" + exported + source + "\n}})").bind(scope);
    },
    // Goes on with the rows in hand, or takes new ones. It returns early once its time or its room is used up.
    rows({ values, count, millis, room }) {
      if (values) [batch, rowsLeft, position] = [values, count, 0];
      const pause = now() + millis;
      const width = outputs.length;
      while (rowsLeft > 0) {
        rowsLeft--;
        bindNext();
        rowScript();
        if (isStopped) throw new Error("stopped");
        // Hop looks for this variable once, after the first row that does not fail.
        hasStatus ??= "pipeline_Status" in scope;
        const answer = (hasStatus && Number(scope.pipeline_Status) | 0) || [];
        for (let index = 0; index < width && typeof answer === "object"; index++) {
          const value = (answer[index] = encode(scope[outputs[index]]));
          if (typeof value === "string") room -= value.length;
          else if (typeof value === "object" && value !== null) room -= (value.text ?? value.value)?.length ?? 0;
        }
        answers[answers.length] = answer;
        if (room < 0 || now() > pause) break;
      }
      return takeAnswers();
    },
    takeAnswers,
  };

  return (command, argument) => stringify(commands[command](parse(argument)) ?? null);
})`;
