/** What `rankwatch doctor` asks of a host. */
import { spawnSync } from 'node:child_process';
import { statfsSync } from 'node:fs';
import { formatCount, formatRate, isPortUp, messageOf, type Inventory } from '@rankwatch/core';
import { loadSegmentReader, nativePath } from '@rankwatch/native';
import { openUserFolder } from '../segments/folder.ts';
import { findPySpy } from '../python/py-spy.ts';
import { stackTool } from '../stacks/stack-tools.ts';
import { createInventoryTaker } from '../host/inventory.ts';
import { readProcFile } from '../host/proc.ts';
import { isOnPath } from '../host/tools.ts';

const MIB = 2 ** 20;
const SEGMENT_BYTES = 2 * MIB;

export interface Check {
  name: string;
  /** A `problem` keeps rankwatch from its work, and a `warning` from part of it. */
  status: 'ok' | 'warning' | 'problem';
  found: string;
  fix: string | null;
}

type Outcome = Omit<Check, 'name'>;

export const ok = (found: string): Outcome => ({ status: 'ok', found, fix: null });
export const warning = (found: string, fix: string): Outcome => ({ status: 'warning', found, fix });
export const problem = (found: string, fix: string): Outcome => ({ status: 'problem', found, fix });

export const testJobProgram = (nativeFolder: string): string =>
  nativePath(nativeFolder, 'rankwatch-test-job');

export async function checkHost(nativeFolder: string): Promise<Check[]> {
  const inventory = await createInventoryTaker(nativeFolder)();
  return Object.entries({
    probe: checkProbe(nativeFolder),
    '/dev/shm': checkSegmentFolder(inventory),
    ptrace: checkPtrace(),
    'locked memory': checkLockedMemory(inventory),
    providers: checkProviders(inventory),
    ports: checkPorts(inventory),
    MPI: ok(inventory.mpiLibraries.join(', ') || 'no mpirun on the PATH; only --engine mpi needs one'),
    'source lines': isOnPath('addr2line')
      ? ok('addr2line is there')
      : warning('addr2line is missing, so findings have no source lines', 'Install binutils.'),
    stacks: checkStackTool(),
    Python: findPySpy()
      ? ok('py-spy is there')
      : warning(
          "py-spy is missing, so a Python rank's stack shows only the interpreter, and only mpi4py's calls have a line",
          'For Python jobs, put py-spy 0.4.2 or newer on the PATH (`pip install py-spy`). A site agent needs it in /usr/local/bin.',
        ),
  }).map(([name, outcome]) => ({ name, ...outcome }));
}

function checkProbe(nativeFolder: string): Outcome {
  try {
    const probe = nativePath(nativeFolder, 'librankwatch-probe.so');
    const secondStage = nativePath(nativeFolder, 'librankwatch-probe-stage2.so');
    loadSegmentReader(nativeFolder);
    if (/[\s:]/.test(probe))
      return warning(
        `${probe} has a space or a colon, so ranks on other hosts cannot load it`,
        'Install rankwatch under a plainer path.',
      );
    // The loader only complains of a library that it cannot preload. A shell has no MPI, so it would not
    // load the second stage by itself.
    const { stderr, status } = spawnSync('/bin/sh', ['-c', ':'], {
      env: { LD_PRELOAD: `${probe}:${secondStage}`, LD_BIND_NOW: '1' },
      encoding: 'utf8',
    });
    if (status !== 0 || stderr !== '') throw new Error(stderr.trim() || 'a shell does not start with it');
    return ok(`${probe} loads`);
  } catch (error) {
    return problem(
      messageOf(error),
      'Build rankwatch on the oldest system that runs it (scripts/build), in a folder that is not mounted noexec.',
    );
  }
}

function checkSegmentFolder({ cores }: Inventory): Outcome {
  try {
    const folder = openUserFolder();
    const { bavail, bsize } = statfsSync(folder);
    const ranks = Math.floor((bavail * bsize) / SEGMENT_BYTES);
    const found = `${folder} has room for ${formatCount(ranks)} ranks`;
    const fix =
      'Free some space there, enlarge it (in a container, --shm-size), or set RANKWATCH_DIR to a local folder.';
    return ranks >= cores
      ? ok(found)
      : (ranks === 0 ? problem : warning)(`${found}, and the host has ${cores} cores`, fix);
  } catch (error) {
    return problem(messageOf(error), 'Set RANKWATCH_DIR to a local folder that only you can write to.');
  }
}

function checkStackTool(): Outcome {
  const tool = stackTool();
  if (tool === 'eu-stack') return ok('eu-stack is there');
  return warning(
    tool
      ? 'there is only gdb, which stops a rank for seconds'
      : 'there is neither eu-stack nor gdb, so no stacks are taken',
    'Install elfutils.',
  );
}

function checkPtrace(): Outcome {
  const scope = Number(readProcFile('sys/kernel/yama/ptrace_scope') ?? 0);
  if (scope === 0 || (scope < 3 && process.getuid?.() === 0)) return ok('your processes may read each other');
  const lost =
    scope === 1
      ? '`attach` and debuggers can look only at ranks that allow it'
      : 'no stacks can be taken, and large messages inside a host are copied twice';
  return warning(`Yama's ptrace_scope is ${scope}: ${lost}`, 'As root: sysctl kernel.yama.ptrace_scope=0');
}

function checkLockedMemory({ ports }: Inventory): Outcome {
  const limit = /^Max locked memory\s+(\S+)/m.exec(readProcFile('self/limits') ?? '')?.[1];
  if (limit === 'unlimited') return ok('unlimited');
  const found = limit === undefined ? 'not observable' : `${formatCount(Number(limit) / 1024)} KiB`;
  if (!ports.some(({ kind }) => kind === 'rdma')) return ok(`${found}, which matters only with RDMA`);
  return problem(
    `${found}, and RDMA locks every buffer`,
    'Set "* - memlock unlimited" in /etc/security/limits.conf, and LimitMEMLOCK=infinity for slurmd and the agent.',
  );
}

function checkProviders({ providers, ports }: Inventory): Outcome {
  if (providers === null)
    return warning(
      'no libfabric, so benchmarks have only shm and tcp',
      'Install libfabric or load its module. Its headers must be there when rankwatch is built.',
    );
  const hasRdma = ports.some((port) => port.kind === 'rdma' && isPortUp(port));
  if (hasRdma && !providers.some((name) => /^(verbs|efa|cxi|psm|opx|ucx)/.test(name)))
    return warning(
      `an RDMA port is active, but libfabric has only: ${providers.join(', ')}`,
      "Install rdma-core's providers, and a libfabric built with verbs.",
    );
  return ok(providers.join(', ') || 'none');
}

function checkPorts({ ports }: Inventory): Outcome {
  const found = ports
    .map(({ name, state, rateMbps }) => `${name} ${state}${rateMbps ? ` at ${formatRate(rateMbps)}` : ''}`)
    .join(', ');
  const rdma = ports.filter(({ kind }) => kind === 'rdma');
  if (rdma.length > 0 && !rdma.some(isPortUp))
    return warning(
      found,
      'No RDMA port is active. Check the cable, and for "init" that a subnet manager runs.',
    );
  return ok(found || 'only loopback');
}
