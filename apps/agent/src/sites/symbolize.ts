/**
 * From offsets in a file to functions and source lines. Lines come from binutils' addr2line, which reads every
 * compiler's debug information. Where there is none it names the nearest symbol, however far off, so such names come from
 * elfutils' eu-addr2line, which minds a symbol's size. packages/native/host/helper/tools.c has the same options.
 */
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { limits, truncate, type SourceFrame } from '@rankwatch/core';
import { inspectedProcess, readProcMemory } from '../host/proc.ts';
import { readToolPipes } from '../host/tools.ts';
import type { ModuleAddress } from './address-space.ts';
import { buildIdIn, ELF_START_BYTES, linkAddressIn, readElfStart } from './elf-start.ts';
import { plainName } from './function-names.ts';

const TIMEOUT_MS = 20_000;
const MAX_OUTPUT = 32 * 1024 * 1024;
/** As many as an inspector takes. */
const BATCH = 256;

const TOOLS = {
  lines: { program: 'addr2line', words: ['-a', '-f', '-C', '-i'] },
  symbols: { program: 'eu-addr2line', words: ['-a', '-f', '-C'] },
};

/** Resolves to what the tool prints for return addresses, given as offsets from the file's start in memory. */
export type LookUp = (tool: keyof typeof TOOLS, offsets: bigint[]) => Promise<string>;

export function sourceFrame(symbol: string | undefined, file?: string, line?: string): SourceFrame {
  const plain = plainName(symbol, file);
  const name = plain && truncate(plain, limits.nameLength);
  if (file === undefined || line === undefined) return { name, source: null };
  return {
    name,
    source: `${truncate(path.basename(file), limits.nameLength - 16)}:${line}`,
    sourcePath: truncate(path.normalize(file), limits.textLength),
    line: Number(line),
  };
}

export function lookUpInFile(file: string, signal?: AbortSignal): LookUp {
  return async (tool, offsets) => {
    const start = linkAddressIn(await readElfStart(file));
    // A return address is the instruction after the call, which can belong to the next line.
    const addresses = offsets.map((offset) => `0x${(start + offset - 1n).toString(16)}`);
    const { program, words } = TOOLS[tool];
    const { stdout } = await promisify(execFile)(program, [...words, '-e', file, ...addresses], {
      signal,
      timeout: TIMEOUT_MS,
      maxBuffer: MAX_OUTPUT,
      env: { ...process.env, DEBUGINFOD_URLS: '', LC_ALL: 'C' },
    });
    return stdout;
  };
}

/** Through its inspector, for another user's process. */
export function lookUpInProcess({ pid, file, base }: ModuleAddress, signal?: AbortSignal): LookUp {
  const inspected = inspectedProcess(pid);
  if (!inspected) return lookUpInFile(file, signal);
  return async (tool, offsets) => {
    const pipes = inspected[tool === 'lines' ? 'findLines' : 'findSymbols'](file, base, offsets);
    return pipes ? (await readToolPipes(pipes)).output : '';
  };
}

/** From memory where it can, since the file may have been built again. */
export async function buildIdOf({ pid, file, base }: ModuleAddress): Promise<string | undefined> {
  const start = readProcMemory(pid, base, ELF_START_BYTES);
  if (start?.length) return buildIdIn(start);
  return inspectedProcess(pid) ? undefined : await readElfStart(file).then(buildIdIn, () => undefined);
}

/** For each offset, its function and those that it was inlined into, innermost first. Empty where there is no line. */
export async function findLines(lookUp: LookUp, offsets: bigint[]): Promise<SourceFrame[][]> {
  return (await ask(lookUp, 'lines', offsets)).map((lines) => {
    const frames: SourceFrame[] = [];
    for (let at = 0; at + 1 < lines.length; at += 2) {
      const [, file, line] =
        /^(.+):([1-9]\d{0,8})(?: \(discriminator \d+\))?$/.exec(lines[at + 1] ?? '') ?? [];
      if (file !== undefined && file !== '??') frames.push(sourceFrame(lines[at], file, line));
    }
    // An inlined function with no mangled name is given that of the function around it.
    const [inner, outer] = [frames[0], frames.at(-1)];
    if (inner?.name && outer?.name && inner !== outer && `::${inner.name}`.endsWith(`::${outer.name}`))
      [inner.name, outer.name] = [null, inner.name];
    return frames;
  });
}

/** For each offset, the symbol that it lies inside. */
export async function findSymbols(lookUp: LookUp, offsets: bigint[]): Promise<(string | null)[]> {
  return (await ask(lookUp, 'symbols', offsets)).map(([symbol]) => sourceFrame(symbol).name);
}

/** The lines that follow each address. A tool that is missing or fails has none. */
async function ask(lookUp: LookUp, tool: keyof typeof TOOLS, offsets: bigint[]): Promise<string[][]> {
  const answers: string[][] = [];
  for (let from = 0; from < offsets.length; from += BATCH) {
    const batch = offsets.slice(from, from + BATCH);
    const [, ...parts] = (await lookUp(tool, batch).catch(() => '')).split(/^0x[\da-f]+\n/m);
    answers.push(...batch.map((_, index) => parts[index]?.split('\n') ?? []));
  }
  return answers;
}
