import { readdirSync, realpathSync } from 'node:fs';
import { cpus, release, totalmem } from 'node:os';
import path from 'node:path';
import { limits, truncate, type Inventory } from '@rankwatch/core';
import { nativePath } from '@rankwatch/native';
import { readPorts } from './ports.ts';
import { FABRIC_SETTINGS, outputOf, pathFolders } from './tools.ts';

const TOOL_TIMEOUT_MS = 20_000;

/** Returns a function that reads the ports afresh. Software is looked for once, since that starts programs. */
export function createInventoryTaker(nativeFolder: string): () => Promise<Inventory> {
  let software: Promise<[string[], string[] | null]> | undefined;
  return async () => {
    const [mpiLibraries, providers] = await (software ??= Promise.all([
      findMpiLibraries(),
      listProviders(nativeFolder),
    ]));
    return {
      cores: cpus().length,
      memoryBytes: totalmem(),
      kernel: release(),
      mpiLibraries,
      providers,
      ports: readPorts(),
    };
  };
}

async function findMpiLibraries(): Promise<string[]> {
  const launchers = new Map<string, string>();
  for (const folder of pathFolders()) {
    try {
      for (const name of readdirSync(folder).filter((each) =>
        /^mpirun(\.(openmpi|mpich|mvapich\d*))?$/.test(each),
      ))
        launchers.set(realpathSync(path.join(folder, name)), path.join(folder, name));
    } catch {
      // A PATH often names folders that are not there.
    }
  }
  const versions = await Promise.all(
    [...launchers.values()].map((launcher) =>
      outputOf(launcher, ['--version'], { timeoutMs: TOOL_TIMEOUT_MS }).catch(() => ''),
    ),
  );
  return [...new Set(versions.filter(Boolean).map(nameLibrary))].toSorted().slice(0, 64);
}

function nameLibrary(version: string): string {
  const openMpi = /\(Open(?: MPI|RTE)\) (\S+)/.exec(version)?.[1];
  const hydra = /^HYDRA.*?Version:\s*(\S+)/s.exec(version)?.[1];
  const name = openMpi
    ? `Open MPI ${openMpi}`
    : hydra
      ? `MPICH ${hydra}`
      : (version.trim().split('\n')[0] ?? '');
  return truncate(name, limits.nameLength);
}

/** In a process of its own, since providers start threads and open devices. */
async function listProviders(nativeFolder: string): Promise<string[] | null> {
  try {
    const options = { timeoutMs: TOOL_TIMEOUT_MS, env: { ...process.env, ...FABRIC_SETTINGS } };
    const lines = await outputOf(nativePath(nativeFolder, 'rankwatch-providers'), [], options);
    return [...new Set(lines.split('\n').filter((line) => /^[\w;^-]{1,64}$/.test(line)))]
      .toSorted()
      .slice(0, 64);
  } catch {
    return null;
  }
}
