import { existsSync, statSync } from 'node:fs';
import { parseHostfile, parseHostlist } from '@rankwatch/core';
import { readTextFile } from '../runtime/text-file.ts';

/** A line for every slot of 16,384 hosts of 64 cores. */
const HOSTFILE_BYTES = 32 * 2 ** 20;

/** A list, or the name of a hostfile. */
export function readHosts(text: string): string[] {
  const isFile = text.includes('/') || (existsSync(text) && statSync(text).isFile());
  return isFile ? readHostfile(text) : parseHostlist(text);
}

export const readHostfile = (file: string): string[] =>
  parseHostfile(readTextFile(file, HOSTFILE_BYTES).text);
