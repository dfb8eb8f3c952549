// Reads protobuf by the field numbers of OTLP's trace.proto, with none of the code that wrote it.

type Fields = Map<number, Array<Buffer | bigint>>;

function fieldsOf(bytes: Buffer): Fields {
  const fields: Fields = new Map();
  let at = 0;
  const varint = () => {
    let value = BigInt(0);
    for (let shift = 0; ; shift += 7) {
      const byte = bytes.readUInt8(at++);
      value += BigInt(byte & 0x7f) << BigInt(shift);
      if (byte < 0x80) return value;
    }
  };
  const take = (length: number) => bytes.subarray(at, (at += length));
  const readers: Record<number, () => Buffer | bigint> = {
    0: varint,
    1: () => take(8),
    2: () => take(Number(varint())),
    5: () => take(4),
  };
  while (at < bytes.length) {
    const tag = Number(varint());
    fields.set(tag >> 3, [...(fields.get(tag >> 3) ?? []), readers[tag & 7]()]);
  }
  return fields;
}

const bytesAt = (fields: Fields, n: number) =>
  (fields.get(n)?.[0] ?? Buffer.alloc(0)) as Buffer;
const each = (fields: Fields, n: number) =>
  ((fields.get(n) ?? []) as Buffer[]).map(fieldsOf);
const text = (fields: Fields, n: number) => bytesAt(fields, n).toString();
const hex = (fields: Fields, n: number) => bytesAt(fields, n).toString('hex');
const whole = (fields: Fields, n: number) => Number(fields.get(n)?.[0] ?? 0);
const time = (fields: Fields, n: number) =>
  new Date(
    Number(bytesAt(fields, n).readBigUInt64LE() / BigInt(1_000_000)),
  ).toISOString();

function valueOf(any: Fields) {
  if (any.has(2)) return whole(any, 2) === 1;
  if (any.has(3)) return whole(any, 3);
  return any.has(4) ? bytesAt(any, 4).readDoubleLE() : text(any, 1);
}

const attributesAt = (fields: Fields, n: number) =>
  Object.fromEntries(
    each(fields, n).map(pair => [text(pair, 1), valueOf(each(pair, 2)[0])]),
  );

/** The spans of an ExportTraceServiceRequest. */
export function decodeOtlp(request: Buffer) {
  return each(fieldsOf(request), 1).flatMap(resourceSpans =>
    each(resourceSpans, 2)
      .flatMap(scopeSpans => each(scopeSpans, 2))
      .map(span => ({
        resource: attributesAt(each(resourceSpans, 1)[0], 1),
        traceId: hex(span, 1),
        spanId: hex(span, 2),
        parentSpanId: hex(span, 4) || null,
        name: text(span, 5),
        startTime: time(span, 7),
        endTime: time(span, 8),
        attributes: attributesAt(span, 9),
        links: each(span, 13).map(link => ({
          traceId: hex(link, 1),
          spanId: hex(link, 2),
          traceState: text(link, 3),
          attributes: attributesAt(link, 4),
          traceFlags: bytesAt(link, 6).readUInt8(),
        })),
        status: ['unset', 'ok', 'error'][whole(each(span, 15)[0], 3)],
        statusMessage: text(each(span, 15)[0], 2),
      })),
  );
}

export type ReceivedSpan = ReturnType<typeof decodeOtlp>[number];
