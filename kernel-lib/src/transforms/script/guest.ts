/**
 * The code that runs inside the sandbox before any script: a function of the host's one entry point.
 * It is text, so that no compiler adds calls to helpers that do not exist in there.
 * Values cross as the JSON of `ScriptValue`, or as such to a host that shares the heap.
 */
export const GUEST_SOURCE = String.raw`(function (host, takesObjects) {
  const { parse, stringify } = JSON;
  const scope = globalThis;
  const evaluate = eval;
  const javaObjects = new WeakMap();
  const [box, isFinite, makeFunction] = [Object, Number.isFinite, Function];
  const handlers = new Map();
  let methods, inputs, outputs, runRows;
  // The values of the rows in hand, and the answers that the host has not had yet.
  const state = { batch: [], rowsLeft: 0, position: 0, answers: [], isStopped: false, hasStatus: undefined };

  function takeAnswers() {
    const { answers } = state;
    state.answers = [];
    return answers;
  }

  // The host first gets the answers for the rows before this one, so all happens in the order of the rows.
  function call(name, values) {
    const answer = host(takesObjects ? [name, takeAnswers(), ...values.map((value) => encode(value))] : jsonOfCall(name, values));
    if (typeof answer !== "string") {
      if (answer === undefined) state.isStopped = true;
      if (state.isStopped) throw new Error("stopped");
      return answer;
    }
    if (answer[0] === "=") return answer.slice(1);
    if (answer[0] === "!") throw new Error(parse(answer.slice(1)));
    return decode(parse(answer));
  }

  function jsonOfCall(name, values) {
    let json = '["' + name + '",' + (state.answers.length > 0 ? stringify(takeAnswers()) : "[]");
    for (let index = 0; index < values.length; index++) json += "," + jsonOf(values[index]);
    return json + "]";
  }

  // The usual arguments, without an object in between.
  function jsonOf(value) {
    if (typeof value !== "object") return stringify(typeof value === "string" ? value : encode(value));
    const wire = javaObjects.get(value);
    if (wire?.type === "Date" && !wire.lazy) return '{"kind":"java","type":"Date","value":' + wire.value + "}";
    if (!wire && value instanceof String) return '{"kind":"boxed","value":' + jsonOf(value.valueOf()) + "}";
    return stringify(encode(value));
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
    if (value instanceof Date) return { kind: "date", millis: isFinite(value.getTime()) ? value.getTime() : null };
    if (!Array.isArray(value) || isNested) return { kind: "object", text: String(value) };
    const items = Array.from(value, (item) => encode(item, true));
    // Some Java objects have no text, and an array of them is on its way to putRow.
    const hasText = items.every((item) => !item?.lazy && !/Binary|Geometry|Internet/.test(item?.type));
    return { kind: "array", items, text: hasText ? String(value) : undefined };
  }

  function decode(wire) {
    if (wire === null || typeof wire !== "object") return wire;
    if (wire.kind === "java") return javaObject(wire);
    if (wire.kind === "boxed") return Object(decode(wire.value));
    if (wire.kind === "number") return Number(wire.text);
    if (wire.kind === "date") return new Date(wire.millis ?? NaN);
    return wire.kind === "array" ? wire.items.map(decode) : undefined;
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

  // The loop is written out for these names, since a call or a look-up by text costs as much as a short script.
  function loopFor(rowScript) {
    const place = (name) => (/^[a-z_$][\w$]*$/i.test(name) ? "scope." + name : "scope[" + stringify(name) + "]");
    // A field's plain value stands for its boxed form.
    const binding = (name) =>
      "value = batch[position++];" + place(name) + ' = typeof value === "object" ? decode(value) : box(value);';
    const result = (name, index) =>
      "value = " + place(name) + ';' +
      'if (typeof value === "string") room -= value.length;' +
      'else if (typeof value !== "number" || value === 0 || value - value !== 0) {' +
      "  value = encode(value); room -= (value?.text ?? value?.value)?.length ?? 0; }" +
      "var result" + index + " = value;";
    const source = [
      "return (pause, room) => { var { batch, position } = state, value, status;",
      "while (state.rowsLeft > 0) { state.rowsLeft--;",
      ...inputs.map(binding),
      "state.position = position; rowScript();",
      'if (state.isStopped) throw new Error("stopped");',
      // Hop looks for this variable once, after the first row that does not fail.
      'status = (state.hasStatus ??= "pipeline_Status" in scope) ? Number(scope.pipeline_Status) | 0 : 0;',
      "if (status) state.answers.push(status); else {",
      ...outputs.map(result),
      "state.answers.push(0" + outputs.map((_, index) => ", result" + index).join("") + "); }",
      "if (room < 0 || now() > pause) return; } };",
    ];
    const parts = { scope, state, box, decode, encode, now, rowScript };
    return makeFunction(...Object.keys(parts), source.join("\n"))(...Object.values(parts));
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
      values.forEach((value, index) => (scope[inputs[index]] = typeof value === "object" ? decode(value) : box(value)));
    },
    run(source) {
      evaluate(source);
    },
    // The script is compiled once, as a function.
    compile({ body, variables, functions }) {
      for (const name of variables) if (!(name in scope)) scope[name] = undefined;
      const exported = functions.map((name) => "this." + name + "=" + name + ";").join("");
      runRows = loopFor(evaluate("(function(){{" + exported + body + "\n}})"));
    },
    // Goes on with the rows in hand, or takes new ones. It returns early once its time or its room is used up.
    rows({ values, count, millis, room }) {
      if (values) [state.batch, state.rowsLeft, state.position] = [values, count, 0];
      runRows(now() + millis, room);
      return takeAnswers();
    },
    takeAnswers,
  };

  return (command, argument) => stringify(commands[command](parse(argument)) ?? null);
})`;
