/** A cluster on which every job is watched: Slurm with the task prolog, a hub and a site agent on every host, all started by root. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { formatCommand, type RunListing, type RunView } from '@rankwatch/core';
import { Cluster, nodes, type User } from './cluster.ts';
import { withDescendants, type Command } from './command.ts';
import { HUB, query } from './fleet.ts';
import { until } from './until.ts';

/** Where e2e/beds/cluster.sh has the checkout. */
export const INSTALLATION = '/run/bed/rankwatch';
const LINK = '/run/bed/current';
export const RANKWATCH = `${LINK}/bin/rankwatch`;

export interface SiteOptions {
  config: string;
  slurm?: string[];
  nodeCount?: number;
  agentsOn?: string[];
  /** Of each node, by Slurm's count. */
  cpus?: number;
}

export interface Job {
  id: string;
  /** Where it runs, and has its output. */
  folder: string;
  output(): string;
  write(name: string): void;
}

export class Site {
  readonly cluster: Cluster;
  readonly agents = new Map<string, Command>();
  hub!: Command;
  #jobs = 0;

  private constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  static async start({
    config,
    slurm = [],
    nodeCount = nodes.length,
    agentsOn = ['head', ...nodes],
    cpus = 16,
  }: SiteOptions): Promise<Site> {
    const site = new Site(await Cluster.start(nodeCount));
    const { cluster } = site;
    site.install(INSTALLATION);
    cluster.write('site.yaml', config);
    const lines = [
      `TaskProlog=${LINK}/deploy/slurm/task-prolog`,
      'PartitionName=other Nodes=ALL State=UP',
      // A requeued job waits until its credentials have expired.
      'AuthInfo=cred_expire=6',
      ...slurm,
    ];
    await Promise.all([cluster.startSlurm(lines, cpus, nodeCount), site.startHub()]);
    await site.asOperator([
      'token',
      'create',
      'nodes',
      '--role',
      'join',
      '--file',
      join(cluster.home, 'join.token'),
    ]);
    await Promise.all(agentsOn.map((host) => site.startAgent(host)));
    return site;
  }

  /** As an upgrade does, it moves a link. */
  install(folder: string): void {
    this.cluster.asRoot('head', 'ln', '-sfn', folder, LINK);
  }

  async startHub(): Promise<void> {
    const config = join(this.cluster.home, 'site.yaml');
    this.hub = this.cluster.startAsRoot('head', [
      RANKWATCH,
      'hub',
      '--listen',
      '0.0.0.0',
      '--config',
      config,
    ]);
    await this.hub.prints(/the hub listens/);
  }

  async configure(config: string): Promise<void> {
    const readings = () => this.hub.stderr.split('read again').length;
    const before = readings();
    this.cluster.write('site.yaml', config);
    await until('the hub to read its configuration', () => readings() > before);
  }

  /** `prefix` can start it as somebody else. */
  async startAgent(host: string, prefix: string[] = [], hub = HUB): Promise<Command> {
    const [own, shared] = [`${host}.token`, 'join.token'].map((name) => join(this.cluster.home, name));
    const words = ['agent', '--site', '--hub', hub, '--token-file', own!, '--join-token-file', shared!];
    // nsenter would stop itself along with its own child, and never be continued.
    const agent = this.cluster.startAsRoot(host, [
      'sh',
      '-c',
      '"$@"; exit',
      'sh',
      ...prefix,
      RANKWATCH,
      ...words,
    ]);
    this.agents.set(host, agent);
    await agent.prints(/is connected to/);
    await until(`the switch on ${host}`, () => this.listFolder(host).includes('on'));
    return agent;
  }

  /** The agent on that host, and then its helper and the inspectors. */
  agentProcesses(host: string): number[] {
    return withDescendants(this.cluster.processes(/^\S*node .*rankwatch\.js agent/, host)[0]!);
  }

  listFolder(host: string): string[] {
    return this.cluster.asRoot(host, 'ls', '/run/rankwatch').split('\n').filter(Boolean);
  }

  /** Returns its stdout. */
  async asOperator(words: string[]): Promise<string> {
    const command = this.cluster.startAsRoot('head', [RANKWATCH, ...words]);
    if ((await command.exited) !== 0) throw new Error(command.stderr);
    return command.stdout;
  }

  /** With no token, on the login node. */
  async rankwatch(user: User, words: string[]): Promise<Command & { status: number | null }> {
    const command = this.cluster.startAs(user, 'head', [RANKWATCH, ...words]);
    return Object.assign(command, { status: await command.exited });
  }

  async submit(script: string | string[], options: string[] = [], user: User = 'ada'): Promise<Job> {
    const folder = join(this.cluster.homeOf(user), `job-${this.#jobs++}`);
    const text = `#!/bin/bash\n${typeof script === 'string' ? script : formatCommand(script)}\n`;
    const steps =
      'mkdir "$0" && cd "$0" && printf %s "$1" >job.sh && shift && sbatch --parsable -o out "$@" job.sh';
    const sbatch = this.cluster.startAs(user, 'head', [
      'sh',
      '-c',
      steps,
      folder,
      text,
      '--open-mode=append',
      ...options,
    ]);
    if ((await sbatch.exited) !== 0) throw new Error(sbatch.stderr);
    return {
      id: sbatch.stdout.trim(),
      folder,
      output: () => (existsSync(join(folder, 'out')) ? readFileSync(join(folder, 'out'), 'utf8') : ''),
      write: (name) => void this.cluster.write(join(folder.slice(this.cluster.home.length), name), ''),
    };
  }

  /** Oldest first. */
  async runsOf({ id }: Pick<Job, 'id'>): Promise<RunListing[]> {
    return (await query<RunListing[]>(this.cluster, 'runs.list', { job: id })).toReversed();
  }

  /** Waits until some run of the job is as `isWanted` says. */
  awaitRun(job: Pick<Job, 'id'> & Partial<Job>, isWanted: (run: RunView) => unknown): Promise<RunView> {
    let runs: RunView[] = [];
    return until(
      () => `${String(isWanted)} in ${JSON.stringify(runs)}\n${job.output?.()}\n${this.hub.stderr}`,
      async () => {
        const listed = await this.runsOf(job);
        runs = await Promise.all(listed.map(({ id }) => query<RunView>(this.cluster, 'runs.get', { id })));
        // Each look starts two programs.
        return runs.find(isWanted) ?? void (await pause(400));
      },
    );
  }

  awaitOutput(job: Job, pattern: RegExp): Promise<unknown> {
    return until(
      () => `${pattern} in ${job.output()}`,
      () => pattern.test(job.output()),
    );
  }

  cancel({ id }: Pick<Job, 'id'>): void {
    this.cluster.asRoot('head', 'scancel', id);
  }

  /** The segments that the agent on that host holds, and its inspectors. */
  leftOn(host: string): string[] {
    const agent = this.cluster.processes(/rankwatch\.js agent --site/, host);
    const links = agent.flatMap((pid) => this.cluster.descriptorsOf(pid));
    const inspectors = this.cluster.asRoot(
      host,
      'sh',
      '-c',
      'pgrep --ns $$ --nslist uts -l rankwatch-insp || true',
    );
    return [...links.filter((link) => link.includes('.segment')), ...inspectors.split('\n').filter(Boolean)];
  }
}

export const isProven = ({ findings }: RunView): boolean =>
  findings.some(({ status, certainty }) => status === 'open' && certainty === 'proven');
export const isRunning = ({ verdict }: RunView): boolean => verdict.sentence === 'Running, with no finding.';
export const hasEnded = ({ endedAt }: RunView): boolean => endedAt !== null;
