import { readFileSync, statSync } from 'node:fs';
import { formatBytes, messageOf, RankwatchError } from '@rankwatch/core';

/** As people save them: UTF-8, or UTF-16 as PowerShell writes it. `-` is stdin. */
export function readTextFile(file: string, maxBytes: number): string {
  try {
    const found = file === '-' ? undefined : statSync(file);
    if (found?.isDirectory()) throw new Error('it is a folder');
    if (found?.isCharacterDevice() || (found?.size ?? 0) > maxBytes)
      throw new Error(`it is larger than ${formatBytes(maxBytes)}`);
    const bytes = readFileSync(file === '-' ? 0 : file);
    if (bytes[0] === 0x1f && bytes[1] === 0x8b) throw new Error('it is compressed; unpack it first');
    const [isLittle, isBig] = [
      bytes[0] === 0xff || (bytes[1] === 0 && bytes[3] === 0),
      bytes[0] === 0xfe || (bytes[0] === 0 && bytes[2] === 0),
    ];
    return new TextDecoder(isLittle ? 'utf-16le' : isBig ? 'utf-16be' : 'utf-8').decode(bytes);
  } catch (error) {
    throw new RankwatchError('usage', `cannot read ${file}: ${messageOf(error)}`, error);
  }
}
