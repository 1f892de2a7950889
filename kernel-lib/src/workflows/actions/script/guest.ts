/**
 * Runs in the sandbox before an action's script. It shows the host's objects as Rhino shows Java's: each has only
 * its methods, and a Java string those of a JavaScript string too. Values cross as the JSON of `Wire`.
 */
export const ACTION_GUEST_SOURCE = String.raw`(function (scope, bridge) {
  const { parse, stringify } = JSON;
  const ids = new WeakMap();
  const strings = new Map();
  const encode = (value) => ids.has(value) ? { id: ids.get(value) } : value instanceof Date ? value.getTime()
    : value instanceof Object ? String(value) : value;
  const ask = (id, member, values) => decode(parse(bridge(id, member, stringify(values.map(encode)))));

  function decode(wire) {
    if (wire === null || typeof wire !== "object") return wire;
    if (Array.isArray(wire)) return wire.map(decode);
    const { id, text, methods, members } = wire;
    // In Rhino, two Java strings with one text are equal.
    if (wire.isString && strings.has(text)) return strings.get(text);
    const toText = () => methods.includes("toString") ? String(ask(id, "toString", [])) : text;
    const object = new Proxy(methods.includes("new") ? function () {} : {}, {
      construct: (_, values) => ask(id, "new", values),
      get(_, name) {
        if (name === Symbol.toPrimitive) return toText;
        if (name === "toString") return () => wire.isString ? object : toText();
        if (typeof name === "symbol") return undefined;
        if (members && name in members) return decode(members[name]);
        if (methods.includes(name)) return (...values) => ask(id, name, values);
        if (wire.isString && typeof text[name] === "function") return text[name].bind(text);
        // Rhino offers getters as properties too.
        const getter = "get" + name[0].toUpperCase() + name.slice(1);
        return ask(id, methods.includes(getter) ? getter : name, []);
      },
    });
    ids.set(object, id);
    if (wire.isString) strings.set(text, object);
    return object;
  }

  return (globals, script) => {
    for (const [name, wire] of Object.entries(globals))
      Object.defineProperty(scope, name, { value: decode(wire), writable: true, configurable: true });
    bridge(-1, "verdict", stringify([Boolean((0, eval)(script))]));
  };
})(globalThis, bridge)`;
