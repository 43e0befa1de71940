import { limits, messageOf, RankwatchError } from '@rankwatch/core';
import { parseSweep } from '@rankwatch/core/sweeps';
import { readTextFile } from '../runtime/text-file.ts';

/** It is checked here too, so that a mistake needs no hub, and comes with its file's name. */
export function readDefinition(file: string): { text: string; directory: string } {
  const { text } = readTextFile(file, 4 * limits.sweepFileLength);
  try {
    parseSweep(text);
  } catch (error) {
    throw new RankwatchError('usage', `${file}: ${messageOf(error)}`, error);
  }
  return { text, directory: process.cwd() };
}
