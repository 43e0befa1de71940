/** Library or network: what a trial on MPI and one on the transport core prove together. */
import type { TransportChoice } from '../bench/spec.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { formatCount } from '../formats/units.ts';
import { limits } from '../model/limits.ts';
import type { Carrier, Traffic } from './traffic.ts';

/** More than any library's headers add to a message, so the core's packets are then at least as large as MPI's. */
const HEADER_BYTES = 256;
/** Fills the largest packet of any link, also where a collective sends several ranks' messages as one. */
const LARGE_BYTES = 64 * 1024;

export interface EngineTrial extends Traffic {
  /**
   * `failed`: messages did not arrive, or arrived wrong. `crashed`: a process died or stood still.
   * `unfinished`: it was refused, cancelled or cut short, or is still running.
   */
  outcome: 'passed' | 'failed' | 'crashed' | 'unfinished';
  hosts: string[];
  /** Both are empty for a test that has no sizes. */
  passedSizes: number[];
  failedSizes: number[];
}

export interface CrossCheckVerdict {
  /** Null where nothing is proven. On one host, `network` stands for the host itself. */
  layer: 'library' | 'network' | null;
  text: string;
}

/** What the core must pass before the library is blamed for these sizes: all of them, and some beyond. */
export function crossCheckSizes(failedSizes: readonly number[]): number[] {
  const largest = Math.max(0, ...failedSizes);
  const beyond = [largest + HEADER_BYTES, 2 * (largest + HEADER_BYTES), LARGE_BYTES]
    .filter((size) => size > largest)
    .map((size) => Math.min(size, limits.benchMessageBytes));
  return [...new Set([...failedSizes, ...beyond])].toSorted((a, b) => a - b);
}

/** The options with which the core takes the way that MPI took. Of several devices it can take only one, which proves nothing. */
export function carrierOptions({ transport, device }: Carrier): {
  transport: TransportChoice;
  provider?: string;
  device?: string;
} {
  if (transport === 'shm') return { transport };
  const [first] = device?.split('+') ?? [];
  return {
    ...(transport === 'tcp' ? { transport } : { transport: 'ofi', provider: transport }),
    ...(first !== undefined && { device: first }),
  };
}

/** An engine is null if it was never started. `suspect` is what a passing core leaves to blame. */
export function crossCheckVerdict(
  mpi: EngineTrial | null,
  core: EngineTrial | null,
  suspect = 'the library',
): CrossCheckVerdict {
  const place = ((mpi ?? core)?.hosts.length ?? 0) > 1 ? 'the network' : 'the host';
  if (mpi === null)
    return core?.hasLoss
      ? {
          layer: 'network',
          text: `The core’s packets went unanswered, with no MPI, which points at ${place}.`,
        }
      : { layer: null, text: `No MPI library takes part, and no packet was seen to be lost.` };
  if (mpi.outcome === 'unfinished') {
    // A network that loses packets may stop MPI's launcher too, and the core then speaks for itself.
    const isCoreAlone = core?.outcome === 'failed' && core.hasLoss && hostlistOf(core) === hostlistOf(mpi);
    return isCoreAlone
      ? { layer: 'network', text: `MPI did not run to its end. ${crossCheckVerdict(null, core).text}` }
      : { layer: null, text: 'The trial on MPI did not run to its end, which proves nothing.' };
  }
  const onCore = judgeCore(mpi, core);
  if (mpi.outcome === 'passed')
    return {
      layer: null,
      text: core?.outcome === 'passed' ? 'MPI and the core both pass.' : `MPI passes. ${onCore.clause}.`,
    };
  const loss = 'MPI’s own packets went unanswered';
  if (onCore.proves === 'failure')
    return {
      layer: 'network',
      text: `${onCore.clause}${mpi.hasLoss ? `, and ${loss}` : ''}, which points at ${place}.`,
    };
  if (mpi.hasLoss)
    return { layer: 'network', text: `${onCore.clause}, but ${loss}, which points at ${place}.` };
  if (onCore.proves === 'nothing') return { layer: null, text: `${onCore.clause}, so it proves nothing.` };
  if (mpi.outcome === 'crashed')
    return {
      layer: null,
      text: `${onCore.clause}, but a rank on MPI died or stood still, and only its own run can say why.`,
    };
  if (mpi.hasBrokenConnection)
    return {
      layer: null,
      text: `${onCore.clause}, but a connection between MPI’s ranks was reset or closed, so ${place} is not cleared.`,
    };
  if (mpi.hasRetransmits)
    return {
      layer: null,
      text: `${onCore.clause}, but MPI’s sockets retransmitted, so ${place} is not cleared.`,
    };
  return { layer: 'library', text: `${onCore.clause}, which points at ${suspect}.` };
}

function judgeCore(
  mpi: EngineTrial,
  core: EngineTrial | null,
): { proves: 'pass' | 'failure' | 'nothing'; clause: string } {
  const nothing = (what: string) => ({ proves: 'nothing' as const, clause: `The core ${what}` });
  if (core === null) return nothing('was not tried');
  if (core.outcome === 'unfinished') return nothing('did not run to its end');
  if (core.outcome === 'crashed') return nothing('had a rank that died or stood still');
  const [mpiHosts, coreHosts] = [mpi, core].map(hostlistOf);
  if (mpiHosts !== coreHosts) return nothing(`ran on ${coreHosts}, and MPI on ${mpiHosts}`);

  const over = core.carrier ? ` over ${describeCarrier(core.carrier)}` : '';
  const [failedSize] = core.failedSizes;
  const result =
    core.outcome === 'passed'
      ? `passes${describeSizes(core.passedSizes)}${over}`
      : `fails${failedSize === undefined ? '' : ` at ${formatCount(failedSize)} bytes`}${over}`;
  if (mpi.carrier && core.carrier && differ(mpi.carrier, core.carrier))
    return nothing(`${result}, and MPI ran over ${describeCarrier(mpi.carrier)}`);
  if (mpi.hosts.length > 1 && !(mpi.carrier && core.carrier))
    return nothing(`${result}, and which transport ${mpi.carrier ? 'it' : 'MPI'} used is not known`);
  if (core.outcome === 'failed') return { proves: 'failure', clause: `The core ${result}, with no MPI` };

  const untried = untriedSize(mpi.failedSizes, core.passedSizes);
  if (untried !== undefined) return nothing(`${result}, and did not try ${untried}`);
  return { proves: 'pass', clause: `The core ${result}` };
}

function untriedSize(failed: number[], passed: number[]): string | undefined {
  const missing = failed.find((size) => !passed.includes(size));
  if (missing !== undefined) return `${formatCount(missing)} bytes`;
  const beyond = Math.min(Math.max(...failed) + HEADER_BYTES, limits.benchMessageBytes);
  return failed.length === 0 || passed.some((size) => size >= beyond)
    ? undefined
    : `${formatCount(beyond)} bytes or more`;
}

const hostlistOf = ({ hosts }: EngineTrial): string => formatHostlist(hosts.toSorted());

const differ = (one: Carrier, other: Carrier): boolean =>
  one.transport !== other.transport ||
  (one.device !== null && other.device !== null && one.device !== other.device);

const describeCarrier = ({ transport, device }: Carrier): string =>
  device === null ? transport : `${transport} on ${device}`;

function describeSizes(sizes: number[]): string {
  const ends = [...new Set([Math.min(...sizes), Math.max(...sizes)])];
  return sizes.length === 0 ? '' : ` at ${ends.map((size) => formatCount(size)).join(' to ')} bytes`;
}
