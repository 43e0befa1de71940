import { execFile } from 'node:child_process';
import { open } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { truncate } from '@rankwatch/core';
import { inspectedProcess } from '../host/proc.ts';
import { readToolPipes } from '../host/tools.ts';
import type { ModuleAddress } from './address-space.ts';

const LOOKUP_TIMEOUT_MS = 20_000;
const BATCH = 256;
const MAX_LABEL = 120;
/** ELF's e_type for a program that is always loaded at the same address. */
const ET_EXEC = 2;

/** Names call sites with addr2line, in the background, once for all ranks that run the same file. */
export interface SourceLines {
  /** `halo.c:17`; or, while that is pending or unknowable, the file and the offset in it. */
  label(site: ModuleAddress): { text: string; isPending: boolean };
  /** Resolves once nothing is pending. */
  settled(): Promise<void>;
  close(): void;
}

export function createSourceLines(): SourceLines {
  const labels = new Map<string, string | undefined>();
  const queue: ModuleAddress[] = [];
  const abort = new AbortController();
  let worker: Promise<void> | undefined;

  async function work(): Promise<void> {
    // Lets the rest of this sample's sites join the batch.
    await Promise.resolve();
    for (let first = queue[0]; first; first = queue[0]) {
      const { file, inode } = first;
      const batch = queue.filter((site) => site.file === file && site.inode === inode).slice(0, BATCH);
      const found = await lookUp(first, batch, abort.signal).catch(() => []);
      batch.forEach((site, index) => {
        labels.set(keyOf(site), truncate(found[index] ?? offsetLabel(site), MAX_LABEL));
        queue.splice(queue.indexOf(site), 1);
      });
    }
    worker = undefined;
  }

  return {
    label(site) {
      const key = keyOf(site);
      if (!labels.has(key)) {
        labels.set(key, undefined);
        queue.push(site);
        worker ??= work();
      }
      const text = labels.get(key);
      return { text: text ?? truncate(offsetLabel(site), MAX_LABEL), isPending: text === undefined };
    },
    settled: () => worker ?? Promise.resolve(),
    close: () => abort.abort(),
  };
}

const keyOf = ({ file, inode, address, base }: ModuleAddress): string => `${address - base} ${inode} ${file}`;
const offsetLabel = ({ file, address, base }: ModuleAddress): string =>
  `${path.basename(file)}+0x${(address - base).toString(16)}`;

/** All sites are in the file of the first. */
async function runAddr2line(
  { pid, file, base }: ModuleAddress,
  sites: ModuleAddress[],
  signal: AbortSignal,
): Promise<string> {
  const offsets = sites.map((site) => site.address - site.base);
  const inspected = inspectedProcess(pid);
  if (inspected) {
    const pipes = inspected.findLines(file, base, offsets);
    return pipes ? (await readToolPipes(pipes)).output : '';
  }
  const start = (await isLoadedAtFixedAddress(file)) ? base : 0n;
  // A return address is the instruction after the call, which can belong to the next line.
  const addresses = offsets.map((offset) => `0x${(start + offset - 1n).toString(16)}`);
  const { stdout } = await promisify(execFile)('addr2line', ['-f', '-C', '-e', file, ...addresses], {
    signal,
    timeout: LOOKUP_TIMEOUT_MS,
    env: { ...process.env, DEBUGINFOD_URLS: '' },
  });
  return stdout;
}

async function lookUp(first: ModuleAddress, sites: ModuleAddress[], signal: AbortSignal): Promise<string[]> {
  const lines = (await runAddr2line(first, sites, signal)).split('\n');
  return sites.map((site, index) => {
    const name = lines[2 * index] ?? '??';
    const [, source, line] = /^(.+):([1-9]\d*)/.exec(lines[2 * index + 1] ?? '') ?? [];
    if (source !== undefined && source !== '??') return `${path.basename(source)}:${line}`;
    return name === '??' ? offsetLabel(site) : `${name.split('(')[0]}, ${offsetLabel(site)}`;
  });
}

async function isLoadedAtFixedAddress(file: string): Promise<boolean> {
  const elf = await open(file);
  try {
    const { buffer } = await elf.read(Buffer.alloc(2), 0, 2, 16);
    return buffer.readUInt16LE() === ET_EXEC;
  } finally {
    await elf.close();
  }
}
