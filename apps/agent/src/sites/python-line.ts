/**
 * Finds the line that a Python thread is on, by reading the interpreter's structures through /proc/PID/mem.
 * That stops nothing and runs nothing in the rank, so a wrong guess here can cost a label and no more.
 * Whole stacks are py-spy's work. This one line is wanted in every sample of every rank, too often to start a tool for it.
 */
import path from 'node:path';
import { truncate } from '@rankwatch/core';
import { readProcMemory } from '../host/proc.ts';
import { decodeLinePairs, decodeLnotab, decodeLocations, type LineDecoder } from './python-tables.ts';

/** Byte offsets in a 64-bit release build, as `offsetof` gives them. */
interface Layout {
  /** The pointers to follow from the thread state to its frame. */
  frame: number[];
  code: number;
  /** In the frame: a count of `unit` bytes, or a pointer into the instructions that start at `inCodeAt`. */
  position: { at: number; unit: number } | { at: number; inCodeAt: number };
  fileName: number;
  firstLine: number;
  lineTable: number;
  /** Where the characters of an ASCII string start, and of any other. */
  characters: [ascii: number, other: number];
  decode: LineDecoder;
}

const OLD = {
  frame: [24],
  code: 32,
  fileName: 104,
  firstLine: 40,
  lineTable: 120,
  characters: [48, 72],
} satisfies Partial<Layout>;
const NEW = {
  frame: [72],
  code: 0,
  fileName: 112,
  firstLine: 68,
  lineTable: 136,
  characters: [40, 56],
  decode: decodeLocations,
} satisfies Partial<Layout>;

/** By minor version of Python 3. */
const LAYOUTS = new Map<number, Layout>([
  [9, { ...OLD, position: { at: 104, unit: 1 }, decode: decodeLnotab }],
  [10, { ...OLD, position: { at: 96, unit: 2 }, decode: decodeLinePairs }],
  [
    11,
    {
      ...NEW,
      frame: [56, 8],
      code: 32,
      firstLine: 72,
      characters: [48, 72],
      position: { at: 56, inCodeAt: 184 },
    },
  ],
  [12, { ...NEW, frame: [56, 0], position: { at: 56, inCodeAt: 192 } }],
  [13, { ...NEW, position: { at: 56, inCodeAt: 200 } }],
  [14, { ...NEW, position: { at: 56, inCodeAt: 208 } }],
]);

/** The same in every version above. */
const OBJECT = { type: 8, size: 16, typeName: 24, bytes: 32, stringState: 32 };
const MAX_OBJECT_BYTES = 1 << 20;

/** `solver.py:41`, or null for an unknown version, a build with other offsets, or a process that may not be read. */
export function readPythonLine(pid: number, versionHex: number, threadState: bigint): string | null {
  const layout = versionHex >>> 24 === 3 ? LAYOUTS.get((versionHex >>> 16) & 0xff) : undefined;
  if (!layout) return null;
  try {
    return describeFrame(new Memory(pid), layout, threadState);
  } catch {
    return null;
  }
}

function describeFrame(memory: Memory, layout: Layout, threadState: bigint): string | null {
  const frame = layout.frame.reduce((from, offset) => memory.pointer(from, offset), threadState);
  // From 3.14 the low bits of a frame's references are flags.
  const code = memory.object(memory.pointer(frame, layout.code) & ~3n, 'code');
  const { position } = layout;
  const offset =
    'unit' in position
      ? memory.integer(frame, position.at) * position.unit
      : Number(memory.pointer(frame, position.at) - code) - position.inCodeAt;

  const table = memory.object(memory.pointer(code, layout.lineTable), 'bytes');
  const below = layout.decode(memory.read(table, OBJECT.bytes, memory.integer(table, OBJECT.size)), offset);
  if (below === undefined || offset < 0) return null;
  const file = readString(memory, layout, memory.object(memory.pointer(code, layout.fileName), 'str'));
  return `${truncate(path.basename(file), 100)}:${memory.integer(code, layout.firstLine) + below}`;
}

function readString(memory: Memory, { characters }: Layout, string: bigint): string {
  const state = memory.integer(string, OBJECT.stringState);
  const width = (state >> 2) & 7;
  const length = memory.integer(string, OBJECT.size);
  const bytes = memory.read(string, characters[state & 0x40 ? 0 : 1], length * width);
  return Array.from({ length }, (_, index) =>
    String.fromCodePoint(bytes.readUIntLE(index * width, width)),
  ).join('');
}

/** Every method throws where the memory is not what it should be. */
class Memory {
  readonly #pid: number;

  constructor(pid: number) {
    this.#pid = pid;
  }

  read(base: bigint, offset: number, length: number): Buffer {
    const fits = length >= 0 && length <= MAX_OBJECT_BYTES;
    const bytes = fits ? readProcMemory(this.#pid, base + BigInt(offset), length) : undefined;
    if (bytes?.length !== length) throw new RangeError('not a Python object');
    return bytes;
  }

  pointer(base: bigint, offset: number): bigint {
    return this.read(base, offset, 8).readBigInt64LE();
  }

  integer(base: bigint, offset: number): number {
    return this.read(base, offset, 4).readInt32LE();
  }

  /** Returns the address, having checked that an object of this type is there. */
  object(address: bigint, typeName: string): bigint {
    const name = this.read(
      this.pointer(this.pointer(address, OBJECT.type), OBJECT.typeName),
      0,
      typeName.length + 1,
    );
    if (name.toString('latin1') !== `${typeName}\0`) throw new TypeError(`not a Python ${typeName}`);
    return address;
  }
}
