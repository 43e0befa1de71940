/**
 * A socket that retransmits looks the same whether its link is dead or only loses large packets. To tell which, the agent
 * sends the peer's host one small packet: a request to connect to the discard port, whose refusal is answer enough.
 */
import { BlockList, connect, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { isUnanswered, splitAddress, type Socket } from '@rankwatch/core';
import { readProcLink } from './proc.ts';
import type { SeenSocket } from './sockets.ts';

const DISCARD_PORT = 9;
/** Long enough for one lost request to be sent again. */
const PATIENCE_MS = 1200;
const REPEAT_AFTER_MS = 2000;

interface Check {
  outcome: NonNullable<Socket['knock']>;
  startedMs: number;
}

/** One for a host's ranks, which then share a check for each path. */
export class ReachabilityChecks {
  readonly #byPath = new Map<string, Check>();

  /** `earlier` are the same rank's sockets at the last look. */
  judge(pid: number, sockets: SeenSocket[], earlier: readonly Socket[]): Socket[] {
    // After an outage TCP may be a minute from its next try, and must not seem to lose only large packets meanwhile.
    const cutOff = new Set(earlier.filter(({ knock }) => knock === 'unanswered').map(nameOf));
    return sockets.map((socket) => {
      if (socket.state === 'connecting' || !isUnanswered(socket)) return { ...socket, knock: null };
      return { ...socket, knock: cutOff.has(nameOf(socket)) ? 'unanswered' : this.#outcomeFor(pid, socket) };
    });
  }

  #outcomeFor(pid: number, { localAddress, remoteAddress }: SeenSocket): Socket['knock'] {
    const [from, to] = [localAddress, remoteAddress].map((address) => splitAddress(address)?.ip);
    if (!from || !to || readProcLink(`${pid}/ns/net`) !== readProcLink('self/ns/net')) return null;
    const path = `${from} ${to}`;
    const last = this.#byPath.get(path);
    const ageMs = performance.now() - (last?.startedMs ?? -Infinity);
    if (last && ageMs < REPEAT_AFTER_MS) return last.outcome;
    if (!isNeighbour(to)) return null;

    const check: Check = {
      outcome: last && ageMs < 3 * REPEAT_AFTER_MS ? last.outcome : 'pending',
      startedMs: performance.now(),
    };
    this.#byPath.set(path, check);
    const request = connect({
      host: to,
      port: DISCARD_PORT,
      localAddress: from,
      timeout: PATIENCE_MS,
    }).unref();
    const settle = (isAnswered: boolean): void => {
      check.outcome = isAnswered ? 'answered' : 'unanswered';
      request.destroy();
    };
    request.on('connect', () => settle(true));
    request.on('error', ({ code }: NodeJS.ErrnoException) => settle(code === 'ECONNREFUSED'));
    // An agent that was kept waiting runs its timers before it looks for the answer.
    request.on('timeout', () => setImmediate(() => request.destroyed || settle(false)));
    return check.outcome;
  }
}

const nameOf = ({ localAddress, remoteAddress }: SeenSocket): string => `${localAddress} ${remoteAddress}`;

/** A rank may also talk to servers that are nobody's business here, so the agent stays on this host's own subnets. */
function isNeighbour(ip: string): boolean {
  const subnets = new BlockList();
  for (const { address, cidr, family } of Object.values(networkInterfaces()).flatMap((each) => each ?? [])) {
    if (cidr) subnets.addSubnet(address, Number(cidr.split('/')[1]), family === 'IPv6' ? 'ipv6' : 'ipv4');
  }
  return subnets.check(ip, isIPv6(ip) ? 'ipv6' : 'ipv4');
}
