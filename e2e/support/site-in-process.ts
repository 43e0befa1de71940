/** A site agent's runs and a hub in this process, joined by frames that a test may change. Their ranks are real processes. */
import { join } from 'node:path';
import { identify, Uplink } from '@rankwatch/agent';
import * as core from '@rankwatch/core';
import { createHub, type Hub } from '@rankwatch/hub';
import { SiteRuns } from '../../apps/agent/src/site/site-runs.ts';
import { TimeShares } from '../../apps/agent/src/site/time-shares.ts';
import { logTo } from '../../apps/hub/src/testing/log.ts';
import * as native from '../../packages/native/src/index.ts';

const NATIVE = join(import.meta.dirname, '../../dist/native');
const HOST = { host: 'n1', version: '0' };

export interface Wire {
  /** Each returns the frames that arrive in place of one. */
  toHub: (frame: string) => string[];
  toAgent: (frame: string) => string[];
}

export interface SiteInProcess {
  hub: Hub;
  hubLog: string[];
  /** What the agent has been refused for, or has refused. */
  refusals: string[];
  /** As if that process had handed over this segment. The descriptor stays the caller's. */
  hand(pid: number, segment: number, place: string): void;
  close(): Promise<void>;
}

export function loadReaders() {
  return {
    reader: native.loadSegmentReader(NATIVE),
    listInterfaces: native.loadInterfaceLister(NATIVE),
    timeSampler: native.loadTimeSampler(NATIVE),
    traffic: native.loadTrafficReader(NATIVE),
  };
}

function throughFrames<Sent extends core.AgentMessage | core.HubMessage, Received>(
  endpoint: core.Endpoint<Sent, Received>,
  decode: (value: unknown, what: string) => Received | undefined,
  change: (frame: string) => string[],
): core.Endpoint<string, string> {
  return (connection) => {
    const send = (message: Sent) => connection.send(core.encodeMessage(message));
    const receiver = endpoint({ ...connection, send });
    return {
      ...receiver,
      receive: (frame) => change(frame).forEach((each) => core.receiveFrame(receiver, decode, each)),
    };
  };
}

export async function startSiteInProcess(
  readers: ReturnType<typeof loadReaders>,
  wire: Wire,
): Promise<SiteInProcess> {
  const [hubLog, refusals]: [string[], string[]] = [[], []];
  const scheduler = { list: async () => [], stepsOf: async () => [], cancel: async () => {} };
  const hub = await createHub({ dataFolder: null, log: logTo(hubLog), scheduler });
  const uplink: Uplink = new Uplink({
    ...HOST,
    onConnected: () => uplink.send({ type: 'offer', allowsCommands: false, hasSlurm: false, isSite: true }),
    onRefused(reason, run, code = 'malformed') {
      refusals.push(reason);
      if (run !== undefined) runs.refused(run, { code, reason });
    },
    onMessage: (message) => void (message.type === 'resume' && runs.resume(message)),
  });
  const deaths = native.openDeathWatch(NATIVE, null);
  const shares = new TimeShares();
  const runs = new SiteRuns({ ...HOST, ...readers, uplink, deaths, shares, nameOfUser: async () => 'ada' });
  const hubEnd = hub.agentEndpoint({ person: HOST.host, role: 'agent', mayRunSite: true });
  core.connectInProcess(
    throughFrames(uplink.endpoint, core.decodeHubMessage, wire.toAgent),
    throughFrames(hubEnd, core.decodeAgentMessage, wire.toHub),
  );
  return {
    hub,
    hubLog,
    refusals,
    hand: (pid, segment, place) =>
      runs.add({
        name: `${segment}-pid${pid}-${place}.segment`,
        process: identify(pid)!,
        uid: process.getuid!(),
        jobId: null,
        segment,
        inspected: undefined,
        hasOutlivedRun: false,
        close() {},
      }),
    async close() {
      runs.close();
      deaths.close();
      await hub.close();
    },
  };
}
