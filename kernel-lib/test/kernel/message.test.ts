import { MessageCodec } from "../../src/kernel/wire/message";

const codec = new MessageCodec("secret", "hmac-sha256");

function frames() {
  const identities = [Uint8Array.of(0, 255)];
  const encoded = codec.encode({
    channel: "shell",
    identities,
    type: "ping",
    parent: undefined,
    content: '{"a":"é"}',
  });
  return encoded.map((frame) => Buffer.from(frame));
}

test("reads what it wrote, with the route back", () => {
  const { identities, header, content } = codec.decode("shell", frames());
  expect(identities.map((identity) => [...identity])).toEqual([[0, 255]]);
  expect([header.msg_type, content]).toEqual(["ping", { a: "é" }]);
});

test("refuses changed content, another key, no signature and missing frames", () => {
  expect(() => codec.decode("shell", frames().with(-1, Buffer.from("{}")))).toThrow("signature");
  expect(() => new MessageCodec("other", "hmac-sha256").decode("shell", frames())).toThrow("signature");
  expect(() => codec.decode("shell", frames().with(2, Buffer.alloc(0)))).toThrow("signature");
  expect(() => codec.decode("shell", frames().slice(0, -1))).toThrow("missing");
});
