/** Adds to a stack tool's frames their files, and the source lines that it has missed: eu-stack finds none in clang's programs. */
import path from 'node:path';
import {
  groupBy,
  isInCLibrary,
  isMpiCode,
  limits,
  truncate,
  type Frame,
  type SourceFrame,
  type Stack,
} from '@rankwatch/core';
import { createAddressSpace, keyOf, offsetOf, type ModuleAddress } from '../sites/address-space.ts';
import { buildIdOf, findLines, lookUpInProcess } from '../sites/symbolize.ts';
import type { ParsedThread } from './parse.ts';

const MAX_REMEMBERED = 16_384;

interface Found {
  lines: SourceFrame[];
  buildId: string | undefined;
}

/** A host's ranks run the same files, and are stuck at the same few addresses. */
const remembered = new Map<string, Promise<Found>>();

export async function completeFrames(threads: ParsedThread[], pid: number): Promise<Stack['threads']> {
  const locate = createAddressSpace(pid);
  const located = threads.map(({ tid, frames }) => ({
    tid,
    frames: frames.map(({ address, ...frame }) => {
      // The innermost address is that of an instruction. The others are return addresses, one past theirs.
      const isInnermost = address === frames[0]?.address;
      const site = address === undefined ? undefined : locate(isInnermost ? address + 1n : address);
      return { frame: site ? inFile(frame, site) : frame, site };
    }),
  }));
  const lacking = located.flatMap(({ frames }) => frames).filter(({ frame }) => lacksSource(frame));
  const found = lookUpAll(lacking.flatMap(({ site }) => site ?? []));
  const complete = async (frame: Frame, site: ModuleAddress | undefined): Promise<Frame[]> => {
    const answer = site && lacksSource(frame) ? await found.get(keyOf(site)) : undefined;
    const frames = site && answer ? withSource(frame, site, answer) : [frame];
    // An inspector is asked for a frame's source by its address.
    return frames.map((each) =>
      site && each.source !== null ? { ...each, offset: Number(offsetOf(site)) } : each,
    );
  };
  return await Promise.all(
    located.map(async ({ tid, frames }) => ({
      tid,
      frames: (await Promise.all(frames.map(({ frame, site }) => complete(frame, site)))).flat(),
    })),
  );
}

function inFile(frame: Frame, { file }: ModuleAddress): Frame {
  const modulePath = truncate(file.replace(/ \(deleted\)$/, ''), limits.textLength);
  return { ...frame, module: truncate(path.basename(modulePath), limits.nameLength), modulePath };
}

const lacksSource = (frame: Frame): boolean =>
  !frame.sourcePath?.startsWith('/') && !isMpiCode(frame) && !isInCLibrary(frame);

function lookUpAll(sites: ModuleAddress[]): Map<string, Promise<Found> | undefined> {
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  const unknown = new Map(
    sites.flatMap((site) => (remembered.has(keyOf(site)) ? [] : [[keyOf(site), site]])),
  );
  for (const inOneFile of groupBy(unknown.values(), ({ file }) => file).values()) {
    const [first] = inOneFile;
    if (!first) continue;
    const answers = Promise.all([
      findLines(lookUpInProcess(first), inOneFile.map(offsetOf)),
      buildIdOf(first),
    ]);
    inOneFile.forEach((site, index) =>
      remembered.set(
        keyOf(site),
        answers.then(([lines, buildId]) => ({ lines: lines[index] ?? [], buildId })),
      ),
    );
  }
  return new Map(sites.map((site) => [keyOf(site), remembered.get(keyOf(site))]));
}

function withSource(frame: Frame, site: ModuleAddress, { lines, buildId }: Found): Frame[] {
  if (frame.source !== null) {
    const sourcePath = lines.find(({ source }) => source === frame.source)?.sourcePath;
    return [sourcePath === undefined ? frame : { ...frame, sourcePath }];
  }
  if (lines.length > 0) return lines.map((line) => ({ ...frame, ...line }));
  return [{ ...frame, offset: Number(offsetOf(site)), ...(buildId !== undefined && { buildId }) }];
}
