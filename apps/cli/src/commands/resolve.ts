import { statSync } from 'node:fs';
import { isOnPath, readBuildId, readSymbols, symbolFilesIn } from '@rankwatch/agent';
import {
  countOf,
  formatCommand,
  messageOf,
  RankwatchError,
  resolveRun,
  unresolvedFiles,
  type SourceFrame,
  type UnresolvedFile,
} from '@rankwatch/core';
import { packRecording } from '@rankwatch/hub';
import { requireWritable, writeAtomically } from '../output/files.ts';
import { inform, print } from '../output/say.ts';
import { readRecordingFile } from '../runtime/recording-file.ts';

type Found = Map<number, SourceFrame[]>;

export async function resolve(
  recording: string,
  given: string[],
  options: { output?: string },
): Promise<void> {
  const run = readRecordingFile(recording);
  const files = unresolvedFiles(run);
  if (files.length === 0)
    throw new RankwatchError('not-found', `${recording} has no place that goes by a build id and an offset`);
  if (given.length === 0) return print(...files.map(describe));

  const output = options.output ?? `${recording.replace(/\.rankwatch$/, '')}.resolved.rankwatch`;
  requireWritable('--output', output);
  if (!isOnPath('addr2line'))
    throw new RankwatchError('unavailable', 'addr2line was not found; install binutils');
  const folders = given.filter(isFolder);
  const symbols = new Map<string, Found>();
  const outcomes: string[] = [];
  for (const file of files) {
    const candidates = [...given, ...folders.flatMap((folder) => symbolFilesIn(folder, file))];
    const found = await readBestOf(candidates, file);
    const count = [...(found?.values() ?? [])].filter(hasLine).length;
    if (found) symbols.set(file.buildId, found);
    outcomes.push(`${describe(file)}, ${found ? `${count} now with a line` : 'no file of that build given'}`);
  }
  print(...outcomes);
  if ([...symbols.values()].every(({ size }) => size === 0))
    throw new RankwatchError('not-found', 'none of the files given has the symbols of these builds');
  try {
    const resolved = resolveRun(run, (buildId, offset) => symbols.get(buildId)?.get(offset) ?? []);
    writeAtomically(output, packRecording(resolved));
  } catch (error) {
    throw new RankwatchError('unavailable', `cannot write ${output}: ${messageOf(error)}`, error);
  }
  inform(`saved ${output}; replay it with: rankwatch open ${formatCommand([output])}`);
}

const describe = ({ module, buildId, offsets }: UnresolvedFile): string =>
  `${module} (build id ${buildId}): ${countOf(offsets.length, 'place')}`;

const hasLine = (frames: SourceFrame[]): boolean => frames.some(({ source }) => source !== null);

function isFolder(given: string): boolean {
  try {
    const found = statSync(given);
    if (!found.isFile() && !found.isDirectory()) throw new Error('it is neither a file nor a folder');
    return found.isDirectory();
  } catch (error) {
    throw new RankwatchError('usage', `cannot read ${given}: ${messageOf(error)}`, error);
  }
}

/** The stripped file has the same build id as the one with its lines, and may be given too. */
async function readBestOf(
  candidates: string[],
  { buildId, offsets }: UnresolvedFile,
): Promise<Found | undefined> {
  let best: Found | undefined;
  for (const candidate of candidates) {
    if ((await readBuildId(candidate)) !== buildId) continue;
    const found = await readSymbols(candidate, offsets);
    if ([...found.values()].some(hasLine)) return found;
    if (found.size >= (best?.size ?? 0)) best = found;
  }
  return best;
}
