/** What the first page of an ELF file says, which is the same on disk and in memory. */
import { open } from 'node:fs/promises';

export const ELF_START_BYTES = 4096;

/** ELF's e_type for a program that is always loaded at the same address. */
const ET_EXEC = 2;
const PT_LOAD = 1;
/** The end of a note's header, with the type NT_GNU_BUILD_ID, and its owner's name. */
const BUILD_ID_NOTE = Buffer.from('\x03\0\0\0GNU\0', 'latin1');
const LONGEST_BUILD_ID = 64;

export async function readElfStart(file: string): Promise<Buffer> {
  const elf = await open(file);
  try {
    const { buffer, bytesRead } = await elf.read(Buffer.alloc(ELF_START_BYTES), 0, ELF_START_BYTES, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await elf.close();
  }
}

export function buildIdIn(start: Buffer): string | undefined {
  const at = start.indexOf(BUILD_ID_NOTE);
  if (start.toString('latin1', 0, 4) !== '\x7fELF' || at < 8) return undefined;
  const [from, length] = [at + BUILD_ID_NOTE.length, start.readUInt32LE(at - 4)];
  return length > 0 && length <= LONGEST_BUILD_ID ? start.toString('hex', from, from + length) : undefined;
}

/** The address that the file's own tables give its first byte. It throws for what is no 64-bit ELF file. */
export function linkAddressIn(start: Buffer): bigint {
  if (start.readUInt16LE(16) !== ET_EXEC) return 0n;
  const entryBytes = start.readUInt16LE(54);
  let entry = Number(start.readBigUInt64LE(32));
  for (let left = start.readUInt16LE(56); left > 1 && start.readUInt32LE(entry) !== PT_LOAD; left--)
    entry += entryBytes;
  return start.readBigUInt64LE(entry + 16);
}
