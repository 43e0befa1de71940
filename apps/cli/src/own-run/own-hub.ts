import { hostname } from 'node:os';
import { isatty } from 'node:tty';
import { Relay, type RunOrder, type Uplink } from '@rankwatch/agent';
import { connectInProcess, messageOf, type RunEvent, type RunState, type Ticket } from '@rankwatch/core';
import {
  createHub,
  openDoor,
  packRecording,
  type Door,
  type Hub,
  type HubServer,
  type LiveRun,
} from '@rankwatch/hub';
import { stderrDescriptor } from '../front/connection.ts';
import { serveDashboard } from '../hubs/dashboard.ts';
import { hubLog } from '../hubs/hub-log.ts';
import { localPrincipal } from '../hubs/local-user.ts';
import { findAllocation, ownHost } from '../nodes/allocation.ts';
import { say } from '../output/say.ts';

export interface OwnHubOptions {
  /** Of this host's agent. */
  uplink: Uplink;
  onEvent?: (event: RunEvent) => void;
  /** What a hub that shows the run asks of it. */
  onOrder: (order: RunOrder) => void;
}

/** The hub inside `watch` and `bench`. It diagnoses their one run in memory, so that findings depend on no other process. */
export class OwnHub {
  hub!: Hub;
  /** These two are there once the run has been opened or launched. */
  state: RunState | undefined;
  relay: Relay | undefined;
  readonly #focused = new Map<number, (() => void) | undefined>();
  #server: HubServer | undefined;
  #door: Promise<Door> | undefined;

  async start({ uplink, onEvent, onOrder }: OwnHubOptions): Promise<this> {
    this.hub = await createHub({
      dataFolder: null,
      log: hubLog(),
      onEvent: (event, state) => {
        this.state = state;
        this.relay ??= new Relay(state.meta, (order) =>
          this.obeyViewers(order) ? undefined : onOrder(order),
        );
        this.relay.take(event);
        onEvent?.(event);
      },
    });
    connectInProcess(uplink.endpoint, this.hub.agentEndpoint(localPrincipal('operator')));
    return this;
  }

  get live(): LiveRun | undefined {
    return this.state && this.hub.runs.live(this.state.meta.id);
  }

  /** Passes on to the agents what the viewers of another hub ask for. Returns false for any other order. */
  obeyViewers(order: RunOrder): boolean {
    if (order.type === 'stacks') this.live?.stacks.request(order.ranks);
    if (order.type !== 'focus') return order.type === 'stacks';
    for (const [rank, release] of this.#focused)
      if (!order.ranks.includes(rank) && this.#focused.delete(rank)) release?.();
    for (const rank of order.ranks)
      if (!this.#focused.has(rank)) this.#focused.set(rank, this.live?.links.focus(rank));
    return true;
  }

  /** It counts its facts as the relay does, so that a hub which takes it in knows where the relay should resume. */
  recording(): Buffer | undefined {
    const { state, relay } = this;
    const hosts = state?.hosts.map((host) => ({
      ...host,
      seq: host.name === ownHost() ? (relay?.feed.lastSeq ?? 0) : 0,
    }));
    return state && hosts && packRecording({ ...state, hosts });
  }

  /** Lets in the agents of other hosts. Until this is called, nothing listens beyond loopback. */
  async admitAgents(secret: string): Promise<Ticket> {
    this.#door ??= openDoor(this.hub.agentEndpoint(localPrincipal('operator')), secret);
    return (await this.#door).ticket;
  }

  /** Serves the dashboard for as long as the job runs, and prints its link. */
  async serve(isRemote: boolean): Promise<void> {
    try {
      this.#server = await serveDashboard(this.hub, 0);
      // Off a terminal the link lands in a log that others may read, so it lets them look and no more.
      const token = await this.hub.store.tokens.create(
        localPrincipal(isatty(stderrDescriptor) ? 'operator' : 'viewer'),
      );
      const link = `dashboard: ${this.#server.url}/runs/${this.state?.meta.id}#token=${token}`;
      say(
        link,
        ...(isRemote ? [`to open it from your own machine: ${tunnelCommand(this.#server.port)}`] : []),
      );
    } catch (error) {
      say(`no dashboard for this run: ${messageOf(error)}`);
    }
  }

  async close(): Promise<void> {
    await this.#door?.then(
      (door) => door.close(),
      () => {},
    );
    await this.#server?.close();
    await this.hub.close();
  }
}

/** The dashboard is on loopback, so the tunnel must end on this host. A compute node is reached by way of the login node. */
function tunnelCommand(port: number): string {
  const { person } = localPrincipal('user');
  const { submitHost = hostname() } = findAllocation() ?? {};
  const jump = submitHost === hostname() ? '' : ` -J ${person}@${submitHost}`;
  return `ssh -N -L ${port}:127.0.0.1:${port}${jump} ${person}@${hostname()}`;
}
