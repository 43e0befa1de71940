/** Joins addresses to ranks and hosts. No layer knows both, so each rank publishes its own, and the join is made here. */
import { remember } from '../collections/memo.ts';
import type { Traits } from '../model/detail.ts';
import { isLoopback, splitAddress } from '../model/fabric.ts';
import { hostOf, ranksWhere, type HostState, type StepState } from '../state/step-state.ts';
import type { Wants } from './wants.ts';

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
  readonly #wants: Wants | undefined;
  readonly #hostsByIp = new Map<string, Set<HostState>>();
  /** By an address that names an endpoint, by a listening port alone and with its host, and by a connection's two ends. */
  readonly #ranks = new Map<string, Set<number>>();
  readonly #listeners = new Map<string, Set<number>>();

  /** With `wants`, it notes there what it looks for, since outlines leave out the endpoints that nobody has. */
  constructor(step: StepState, wants?: Wants) {
    const { details, outlines } = step;
    this.#step = step;
    this.#wants = outlines.count > 0 ? wants : undefined;
    this.isComplete = ranksWhere(step, ({ addresses }) => addresses.length > 0).length === step.ranks.size;
    for (const host of step.run.hosts) for (const ip of host.machine?.addresses ?? []) this.#addIp(ip, host);
    // A view may show what older whole tables knew, but no finding names a rank by a port that it once had.
    for (const [rank, { detail }] of details)
      if (!wants || !outlines.outline(rank)) this.#addRank(rank, detail);
    for (const rank of outlines.ranksWhere(hasEndpoints)) this.#addRank(rank, outlines.outline(rank)?.shared);
  }

  /** A rank cannot tell that an IP which it has dialled is on several hosts, and so may have led to the wrong one. */
  seekMisdials(): void {
    for (const [ip, hosts] of this.#hostsByIp) if (hosts.size > 1) this.#wants?.dialled.add(ip);
  }

  /** Who is at the other end of one of this rank's sockets or events. */
  of(own: number, { localAddress, remoteAddress, peer }: Ends): Peer {
    const step = this.#step;
    if (typeof peer === 'number') return { rank: peer, host: hostOf(step, peer) };
    const remote = splitAddress(remoteAddress);
    const host = remote && this.#hostOf(remote.ip, own);
    this.#seek(remoteAddress, host);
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
    this.#seek(address, host);
    const at = (ip: string) => this.#ranks.get(`${host.index} ${familyOf(ip)} ${place.port}`);
    return only(at(place.ip) ?? at('::'));
  }

  /** The ranks that listen at this address, one for each host that has it at most. */
  listenersAt(address: string): ReadonlySet<number> {
    return remember(this.#listeners, address, () => {
      const hosts = this.hostsWith(address);
      this.#seek(address);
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
    this.#seek(remoteAddress);
    return only(this.#ranks.get(`${remoteAddress} ${localAddress}`));
  }

  /** A packet for an IP that the rank's own host has goes nowhere else. */
  #hostOf(ip: string, own: number): HostState | undefined {
    const ownHost = hostOf(this.#step, own);
    const hosts = this.#hostsByIp.get(ip);
    return isLoopback(ip) || (ownHost && hosts?.has(ownHost)) ? ownHost : only(hosts);
  }

  #seek(address: string, host?: HostState): void {
    if (!this.#wants || address === '') return;
    const [hosts, port] = [host ? [host] : [...this.hostsWith(address)], splitAddress(address)?.port];
    if (hosts.length === 0 || port === undefined) this.#wants.addresses.add(address);
    else for (const { index } of hosts) this.#wants.addPort(index, port);
  }

  #addRank(rank: number, traits: Traits | undefined): void {
    const host = hostOf(this.#step, rank);
    if (!host || !traits) return;
    for (const address of traits.addresses) this.#addEndpoint(address, rank, host);
    for (const socket of traits.sockets ?? []) {
      if (socket.state === 'listening') this.#addEndpoint(socket.localAddress, rank, host);
      else this.#addConnection(socket, rank, host);
    }
    for (const event of traits.connections ?? []) this.#addConnection(event, rank, host);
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

const hasEndpoints = ({ addresses, sockets, connections }: Traits): boolean =>
  addresses.length > 0 || !!sockets?.length || !!connections?.some(({ localAddress }) => localAddress !== '');

const familyOf = (ip: string): string => (ip.includes(':') ? 'IPv6' : 'IPv4');

function only<Value>(values: Set<Value> | undefined): Value | undefined {
  return values?.size === 1 ? [...values][0] : undefined;
}
