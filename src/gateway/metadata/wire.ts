/** As much of protobuf's encoding as reading ML Metadata needs. Unknown fields are passed over. */

import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

type Value = bigint | number | Uint8Array;
/** By field number. A number or bigint is a varint, and a list is a repeated field. */
export interface IFields {
  [field: number]: string | number | bigint | bigint[] | IFields | undefined;
}

export function encode(fields: IFields): Uint8Array {
  const writer = new BinaryWriter();
  for (const [key, values] of Object.entries(fields) as [string, IFields[number]][]) {
    for (const value of [values ?? []].flat()) {
      if (typeof value === 'bigint' || typeof value === 'number') {
        writer.tag(Number(key), WireType.Varint).int64(value);
      } else {
        const bytes = typeof value === 'string' ? Buffer.from(value) : encode(value);
        writer.tag(Number(key), WireType.LengthDelimited).bytes(bytes);
      }
    }
  }
  return writer.finish();
}

/** A message whose fields are read by number. An absent one has its type's default. */
export class Message {
  private readonly fields = new Map<number, Value[]>();

  constructor(bytes: Uint8Array = new Uint8Array()) {
    const reader = new BinaryReader(bytes);
    while (reader.pos < reader.len) {
      const [field, type] = reader.tag();
      const values = this.fields.get(field) ?? [];
      values.push(
        type === WireType.Varint
          ? BigInt(reader.int64())
          : type === WireType.Bit64
            ? reader.double()
            : type === WireType.LengthDelimited
              ? reader.bytes()
              : reader.skip(type, field)
      );
      this.fields.set(field, values);
    }
  }

  has(field: number): boolean {
    return this.fields.has(field);
  }

  number(field: number): number {
    return Number(this.last(field) ?? 0);
  }

  id(field: number): string {
    return String(this.last(field) ?? 0);
  }

  text(field: number): string {
    return Buffer.from((this.last(field) as Uint8Array | undefined) ?? []).toString();
  }

  message(field: number): Message {
    return new Message(this.last(field) as Uint8Array | undefined);
  }

  messages(field: number): Message[] {
    return (this.fields.get(field) ?? []).map(bytes => new Message(bytes as Uint8Array));
  }

  /** A map from text to messages. */
  map<T>(field: number, read: (value: Message) => T): Record<string, T> {
    const entries = this.messages(field).map(entry => [entry.text(1), read(entry.message(2))]);
    return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  private last(field: number): Value | undefined {
    return this.fields.get(field)?.at(-1);
  }
}

/** A `google.protobuf.Struct` as JSON. */
export function structOf(struct: Message): Record<string, unknown> {
  return struct.map(1, jsonOf);
}

function jsonOf(value: Message): unknown {
  if (value.has(2)) {
    return value.number(2);
  }
  if (value.has(3)) {
    return value.text(3);
  }
  if (value.has(4)) {
    return value.number(4) !== 0;
  }
  if (value.has(5)) {
    return structOf(value.message(5));
  }
  return value.has(6) ? value.message(6).messages(1).map(jsonOf) : null;
}
