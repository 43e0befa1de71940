/** CPython's three encodings of which source line each instruction belongs to. Offsets are in bytes. */

/** Returns how many lines below its function's first line the instruction is. */
export type LineDecoder = (table: Buffer, offset: number) => number | undefined;

/** Up to 3.9: pairs of an offset step and a line step, each line starting where its offset step ends. */
export const decodeLnotab: LineDecoder = (table, offset) => {
  let line = 0;
  for (let at = 0, start = 0; at + 1 < table.length; at += 2) {
    start += table.readUInt8(at);
    if (start > offset) break;
    line += table.readInt8(at + 1);
  }
  return line;
};

const NO_LINE = -128;

/** 3.10: the same pairs, but each covers the instructions that its offset step spans. */
export const decodeLinePairs: LineDecoder = (table, offset) => {
  let line = 0;
  for (let at = 0, end = 0; at + 1 < table.length; at += 2) {
    const step = table.readInt8(at + 1);
    end += table.readUInt8(at);
    if (step !== NO_LINE) line += step;
    if (end > offset) return line;
  }
  return undefined;
};

/** From 3.11: entries that start with a high bit, a form in four bits, and their length in 16-bit units. */
export const decodeLocations: LineDecoder = (table, offset) => {
  let line = 0;
  let end = 0;
  for (const [at, byte] of table.entries()) {
    if (byte < 0x80) continue;
    const form = (byte >> 3) & 0xf;
    if (form === 13 || form === 14) line += readSignedVarint(table, at + 1);
    else if (form === 11 || form === 12) line += form - 10;
    end += 2 * ((byte & 7) + 1);
    if (end > offset) return line;
  }
  return undefined;
};

/** Six bits a byte, lowest first, with the sign in the lowest bit of all. */
function readSignedVarint(table: Buffer, start: number): number {
  let value = 0;
  for (const [index, byte] of table.subarray(start, start + 5).entries()) {
    value |= (byte & 0x3f) << (6 * index);
    if (!(byte & 0x40)) break;
  }
  return value & 1 ? -(value >> 1) : value >> 1;
}
