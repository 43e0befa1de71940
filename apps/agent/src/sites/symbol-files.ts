/** Finds and reads the file that has the symbols of a build, long after its job. */
import path from 'node:path';
import type { SourceFrame, UnresolvedFile } from '@rankwatch/core';
import { buildIdIn, readElfStart } from './elf-start.ts';
import { findLines, findSymbols, lookUpInFile } from './symbolize.ts';

export function readBuildId(file: string): Promise<string | undefined> {
  return readElfStart(file).then(buildIdIn, () => undefined);
}

/** The names that a build's symbols go by in a folder. */
export function symbolFilesIn(folder: string, { module, buildId }: UnresolvedFile): string[] {
  // A recording may come from anybody, and must not lead out of the folder.
  const name = path.basename(module);
  const byId = /^[\da-f]{4,}$/.test(buildId)
    ? [`.build-id/${buildId.slice(0, 2)}/${buildId.slice(2)}.debug`]
    : [];
  return [...byId, `${name}.debug`, `.debug/${name}.debug`, name].map((each) => path.join(folder, each));
}

/** Of those offsets that the file has a line or a symbol for. */
export async function readSymbols(file: string, offsets: number[]): Promise<Map<number, SourceFrame[]>> {
  const [lookUp, wanted] = [lookUpInFile(file), offsets.map(BigInt)];
  const [lines, names] = await Promise.all([findLines(lookUp, wanted), findSymbols(lookUp, wanted)]);
  const found = offsets.map((offset, index): [number, SourceFrame[]] => {
    const [frames = [], name] = [lines[index], names[index]];
    return [offset, frames.length > 0 || !name ? frames : [{ name, source: null }]];
  });
  return new Map(found.filter(([, frames]) => frames.length > 0));
}
