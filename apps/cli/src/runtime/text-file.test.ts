import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { readTextFile } from './text-file.ts';

const folder = mkdtempSync(join(tmpdir(), 'rankwatch-text-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(bytes: Buffer): string {
  writeFileSync(join(folder, 'file'), bytes);
  return readTextFile(join(folder, 'file'), 100).text;
}

const TEXT = 'name: µs\r\n';

test.for([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16LE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
] as const)('reads %s', ([, bytes]) => expect(read(bytes)).toBe(TEXT));

test('takes neither NUL bytes nor half a mark for UTF-16', () => {
  expect(read(Buffer.from('\0\0\0\0# OSU'))).toBe('\0\0\0\0# OSU');
  expect(read(Buffer.from('\xff# OSU', 'latin1'))).toBe('\uFFFD# OSU');
});

test('says why it cannot read a file', () => {
  expect(() => read(gzipSync(TEXT))).toThrow('it is compressed');
  expect(() => read(Buffer.alloc(101))).toThrow('it is larger than 100 B');
  expect(() => readTextFile('/dev/zero', 100)).toThrow('it is larger than 100 B');
  expect(() => readTextFile(folder, 100)).toThrow('it is a folder');
});
