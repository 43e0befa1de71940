import {
  hasWork,
  optionWords,
  pairsTimeoutOf,
  RankwatchError,
  transportsOf,
  type BenchSpec,
} from '@rankwatch/core';
import { nativePath } from '@rankwatch/native';
import { FABRIC_SETTINGS } from '../host/tools.ts';
import { startChild } from './child.ts';
import { faultWords } from './drill-faults.ts';
import { commonWords, isOversubscribed, settingsOf, type Engine } from './engine.ts';
import type { RankLine } from './rank-lines.ts';

const TRIAL_TIMEOUT_MS = 60_000;

/** Runs ranks of the transport core, each a child of the agent. */
export function createTransportEngine(nativeFolder: string, outlivesAgent: boolean): Engine {
  return async (run, spec, hostRanks) => {
    const program = nativePath(nativeFolder, 'rankwatch-bench');
    const options = sharedWords(run, spec, hostRanks.host);
    const device = await findDevice(nativeFolder, run, spec, hostRanks.host);
    const words = [program, ...commonWords(spec, hostRanks, device), ...options];
    if (isOversubscribed(hostRanks) || spec.shareHosts) words.push('--yield');
    if (spec.shareHosts && hasWork(spec)) words.push('--nap');
    if (outlivesAgent) words.push('--outlive-agent');
    const commands = Array.from({ length: hostRanks.rankCount }, (_, index) => {
      const rank = hostRanks.firstRank + index;
      return {
        rank,
        words: [...words, ...faultWords(spec, rank), '--rank', String(rank), '--local-rank', String(index)],
        settings: { ...FABRIC_SETTINGS, ...settingsFor(device), ...settingsOf(spec) },
      };
    });
    return { commands, routes: [] };
  };
}

/** On soft-iWARP, libfabric 1.17 crashes in its completion queue when sends follow reads that are still in flight. */
function settingsFor(device: string | null): NodeJS.ProcessEnv {
  return device?.startsWith('siw')
    ? { FI_OFI_RXM_USE_RNDV_WRITE: process.env['FI_OFI_RXM_USE_RNDV_WRITE'] ?? '1' }
    : {};
}

function sharedWords(run: string, spec: BenchSpec, host: string): string[] {
  const { inside, between } = transportsOf(spec);
  const timeoutMs = pairsTimeoutOf(spec) ?? spec.timeoutMs;
  return optionWords({
    '--inside': inside,
    '--between': between,
    '--device': spec.device,
    '--provider': spec.provider,
    '--eager-limit': spec.eagerLimit,
    '--rendezvous-above': spec.rendezvousAbove,
    '--preconnect': spec.preconnect,
    '--thread-safe': spec.threadSafe,
    '--no-single-copy': !spec.singleCopy,
    '--timeout-ms': timeoutMs,
    '--connect-timeout-ms': timeoutMs,
    '--run': run,
    '--host': host,
    '--size': spec.np,
  });
}

/** Has one rank open the transports, which shows that they work, and on which device. */
export async function findDevice(
  nativeFolder: string,
  run: string,
  spec: BenchSpec,
  host: string,
): Promise<string | null> {
  const program = nativePath(nativeFolder, 'rankwatch-bench');
  const words = [program, spec.benchmark, ...sharedWords(run, spec, host), '--check'];
  const lines: RankLine[] = [];
  const { failure, output } = await startChild(
    { words, settings: FABRIC_SETTINGS, timeoutMs: TRIAL_TIMEOUT_MS },
    process.env,
    (line) => lines.push(line),
  ).ended;
  const error = lines.find((line) => line.type === 'error');
  if (error) throw new RankwatchError('unavailable', error.message);
  if (failure !== null) throw new RankwatchError('unavailable', `a trial rank ${failure}. ${output}`.trim());
  return lines.findLast((line) => line.type === 'route')?.device ?? null;
}
