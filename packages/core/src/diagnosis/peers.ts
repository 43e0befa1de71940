/** Joins addresses to ranks and hosts. No layer knows both, so each rank publishes its own, and the join is made here. */
import { remember } from '../collections/memo.ts';
import { isLoopback, splitAddress } from '../model/fabric.ts';
import { hostOf, type HostState, type StepState } from '../state/step-state.ts';

const ANY_IP = new Set(['0.0.0.0', '::']);
const NO_HOSTS: ReadonlySet<HostState> = new Set();

/** Either may be unknown. */
export interface Peer {
  rank: number | undefined;
  host: HostState | undefined;
}

export interface Ends {
  localAddress: string;
  remoteAddress: string;
  peer?: number | null;
}

export class Peers {
  /** Every rank has told its own addresses. */
  readonly isComplete: boolean;
  readonly #step: StepState;
  readonly #hostsByIp = new Map<string, Set<HostState>>();
  /** By an address that names an endpoint, by a listening port alone and with its host, and by a connection's two ends. */
  readonly #ranks = new Map<string, Set<number>>();
  readonly #listeners = new Map<string, Set<number>>();

  constructor(step: StepState) {
    this.#step = step;
    this.isComplete =
      [...step.details.values()].filter(({ detail }) => detail.addresses.length > 0).length ===
      step.ranks.size;
    for (const host of step.run.hosts) for (const ip of host.machine?.addresses ?? []) this.#addIp(ip, host);
    for (const [rank, { detail }] of step.details) {
      const host = hostOf(step, rank);
      if (!host) continue;
      for (const address of detail.addresses) this.#addEndpoint(address, rank, host);
      for (const socket of detail.sockets ?? []) {
        if (socket.state === 'listening') this.#addEndpoint(socket.localAddress, rank, host);
        else this.#addConnection(socket, rank, host);
      }
      for (const event of detail.connections ?? []) this.#addConnection(event, rank, host);
    }
  }

  /** Who is at the other end of one of this rank's sockets or events. */
  of(own: number, { localAddress, remoteAddress, peer }: Ends): Peer {
    const step = this.#step;
    if (typeof peer === 'number') return { rank: peer, host: hostOf(step, peer) };
    const remote = splitAddress(remoteAddress);
    const host = remote && this.#hostOf(remote.ip, own);
    const rank =
      (host &&
        (only(this.#ranks.get(`${host.index} ${remoteAddress} ${localAddress}`)) ??
          this.listenerOn(host, remoteAddress))) ??
      only(this.#ranks.get(remoteAddress));
    return { rank, host: rank === undefined ? host : hostOf(step, rank) };
  }

  /** The hosts that have this address's IP. A bridge for containers has the same on every host. */
  hostsWith(address: string): ReadonlySet<HostState> {
    return this.#hostsByIp.get(splitAddress(address)?.ip ?? '') ?? NO_HOSTS;
  }

  /** The rank of that host that listens on this address's port. One may have it for IPv4, and another for IPv6. */
  listenerOn(host: HostState, address: string): number | undefined {
    const place = splitAddress(address);
    if (!place) return undefined;
    const at = (ip: string) => this.#ranks.get(`${host.index} ${familyOf(ip)} ${place.port}`);
    return only(at(place.ip) ?? at('::'));
  }

  /** The ranks that listen at this address, one for each host that has it at most. */
  listenersAt(address: string): ReadonlySet<number> {
    return remember(this.#listeners, address, () => {
      const hosts = this.hostsWith(address);
      const onPort = [...(this.#ranks.get(`port ${splitAddress(address)?.port}`) ?? [])];
      return new Set(
        onPort.filter((rank) => {
          const host = hostOf(this.#step, rank);
          return host && hosts.has(host) && this.listenerOn(host, address) === rank;
        }),
      );
    });
  }

  /** The rank that has the other end of this connection, on whichever of the hosts that share its IP. */
  acceptorOf({ localAddress, remoteAddress }: Ends): number | undefined {
    return only(this.#ranks.get(`${remoteAddress} ${localAddress}`));
  }

  /** A packet for an IP that the rank's own host has goes nowhere else. */
  #hostOf(ip: string, own: number): HostState | undefined {
    const ownHost = hostOf(this.#step, own);
    const hosts = this.#hostsByIp.get(ip);
    return isLoopback(ip) || (ownHost && hosts?.has(ownHost)) ? ownHost : only(hosts);
  }

  #addIp(ip: string, host: HostState): void {
    if (!isLoopback(ip) && !ANY_IP.has(ip)) remember(this.#hostsByIp, ip, () => new Set()).add(host);
  }

  #add(key: string, rank: number): void {
    remember(this.#ranks, key, () => new Set()).add(rank);
  }

  #addEndpoint(address: string, rank: number, host: HostState): void {
    const place = splitAddress(address);
    if (address !== '' && !(place && (isLoopback(place.ip) || ANY_IP.has(place.ip))))
      this.#add(address, rank);
    if (!place) return;
    this.#addIp(place.ip, host);
    this.#add(`${host.index} ${familyOf(place.ip)} ${place.port}`, rank);
    this.#add(`port ${place.port}`, rank);
  }

  #addConnection({ localAddress, remoteAddress }: Ends, rank: number, host: HostState): void {
    const place = splitAddress(localAddress);
    if (!place) return;
    this.#addIp(place.ip, host);
    this.#add(`${host.index} ${localAddress} ${remoteAddress}`, rank);
    if (this.hostsWith(localAddress).size > 1) this.#add(`${localAddress} ${remoteAddress}`, rank);
  }
}

const familyOf = (ip: string): string => (ip.includes(':') ? 'IPv6' : 'IPv4');

function only<Value>(values: Set<Value> | undefined): Value | undefined {
  return values?.size === 1 ? [...values][0] : undefined;
}
