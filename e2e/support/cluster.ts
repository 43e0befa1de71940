/** The cluster of e2e/beds: head and n1 to n3 in namespaces, with ssh and Slurm, on which commands run as an ordinary user. */
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Command, processesWith } from './command.ts';
import { compileCase, mpiEnvironment, type Mpi } from './mpi.ts';
import { builtCommand } from './sandbox.ts';

const beds = join(import.meta.dirname, '../beds');
export const nodes = ['n1', 'n2', 'n3'];
const UIDS = { ada: 4242, bob: 4243 };
export type User = keyof typeof UIDS;
export const clusterTools = [
  'unshare',
  'nsenter',
  'setpriv',
  'ip',
  'ssh',
  'ssh-keygen',
  'dropbear',
  'dropbearkey',
  'curl',
  'tc',
];
export const slurmTools = ['slurmctld', 'slurmd', 'sbatch', 'munged'];

/** Every library's traffic is held to the cluster's one network. */
const pinned = {
  // Slurm 22.05's tree fence, which it also uses by default, lets the first node of a small job pass without the others.
  // Open MPI then hangs or crashes in MPI_Init whenever another node is late, unwatched too.
  SLURM_PMIX_FENCE: 'ring',
  OMPI_MCA_mpi_yield_when_idle: '1',
  HWLOC_PLUGINS_PATH: mpiEnvironment.HWLOC_PLUGINS_PATH,
  // These hosts share their processors, and each would bind a rank to the first.
  OMPI_MCA_hwloc_base_binding_policy: 'none',
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: 'self,tcp',
  OMPI_MCA_btl_tcp_if_include: 'eth0',
  UCX_TLS: 'self,tcp',
  UCX_NET_DEVICES: 'eth0',
  FI_PROVIDER: 'tcp',
  FI_TCP_IFACE: 'eth0',
};

export class Cluster {
  /** The user's home, which every host shares. Commands start there. A job may have /tmp to itself. */
  readonly home = mkdtempSync('/var/tmp/rankwatch-cluster-');
  readonly nodes: string[];
  readonly #bed: Command;
  #init = 0;
  #slurm: Command | undefined;

  private constructor(nodeCount: number) {
    this.nodes = Array.from({ length: nodeCount }, (_, index) => `n${index + 1}`);
    const conda = [
      process.env['RANKWATCH_TEST_MPICH5'],
      process.env['RANKWATCH_TEST_OPENMPI5'],
      process.env['RANKWATCH_TEST_INTEL_MPI'],
      process.env['RANKWATCH_TEST_OSU'],
      process.env['RANKWATCH_TEST_DEPLOY'],
      process.env['RANKWATCH_TEST_APPTAINER'],
    ];
    const shared = [
      join(beds, '../..'),
      dirname(process.execPath),
      ...conda.filter((path) => path !== undefined),
    ];
    const words = [String(nodeCount), this.home, ...shared.map((path) => realpathSync(path))];
    this.#bed = new Command([join(beds, 'cluster.sh'), ...words], { cwd: '/', env: process.env });
  }

  static async start(nodeCount = nodes.length): Promise<Cluster> {
    if (process.getuid?.() !== 0) throw new Error('making hosts with users of their own needs root');
    const cluster = new Cluster(nodeCount);
    await cluster.#bed.prints(/the cluster is up/);
    const { pid } = cluster.#bed.child;
    cluster.#init = Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
    return cluster;
  }

  /** Once, however many tests ask, on the first nodes. */
  async startSlurm(lines: string[] = [], cpus = 4, nodeCount = nodes.length): Promise<void> {
    this.#slurm ??= this.startAsRoot('head', [
      join(beds, 'slurm.sh'),
      String(nodeCount),
      String(cpus),
      ...lines,
    ]);
    if ((await this.#slurm.exited) !== 0) throw new Error(`Slurm did not start:\n${this.#slurm.stderr}`);
  }

  /** Signals go to nsenter, so use `signal` for the command itself. */
  start(host: string, command: string[], env: NodeJS.ProcessEnv = {}): Command {
    return this.startAs('ada', host, command, env);
  }

  homeOf(user: User): string {
    return user === 'ada' ? this.home : join(this.home, user);
  }

  startAs(user: User, host: string, command: string[], env: NodeJS.ProcessEnv = {}): Command {
    const [uid, home] = [UIDS[user], this.homeOf(user)];
    const asUser = ['setpriv', `--reuid=${uid}`, `--regid=${uid}`, '--clear-groups', 'env', '-C', home];
    return new Command([...this.#enter(host), ...asUser, ...command], {
      cwd: '/',
      env: { ...this.#env, HOME: home, ...env },
      inOwnSession: true,
    });
  }

  rankwatch(host: string, words: string[], env: NodeJS.ProcessEnv = {}): Command {
    return this.start(host, [...builtCommand, ...words], env);
  }

  /** Runs a command to its end, and returns its stdout. */
  async run(host: string, command: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
    const started = this.start(host, command, env);
    if ((await started.exited) !== 0) throw new Error(`${command.join(' ')} failed:\n${started.stderr}`);
    return started.stdout;
  }

  async json<Value>(words: string[], env: NodeJS.ProcessEnv = {}): Promise<Value> {
    return JSON.parse(await this.run('head', [...builtCommand, ...words, '--json'], env)) as Value;
  }

  startAsRoot(host: string, command: string[]): Command {
    return new Command([...this.#enter(host), ...command], { cwd: '/', env: this.#env });
  }

  asRoot(host: string, ...command: string[]): string {
    const [program, ...words] = [...this.#enter(host), ...command];
    return execFileSync(program!, words, { env: this.#env, encoding: 'utf8' });
  }

  /** Drops all of a node's traffic, or lets it pass again. The node's link stays up, as behind a broken switch. */
  setCutOff(node: string, isCutOff: boolean): void {
    this.asRoot('head', 'ip', 'link', 'set', `to-${node}`, ...(isCutOff ? ['nomaster'] : ['master', 'eth0']));
  }

  /** Drops the incoming packets that `which` says in nft's words. Returns how to lift this. */
  drop(node: string, which: string): () => void {
    const chain = 'add table ip fault; add chain ip fault in { type filter hook input priority 0; }';
    this.asRoot(node, 'nft', `${chain}; add rule ip fault in ${which} drop`);
    return () => this.asRoot(node, 'nft', 'delete table ip fault');
  }

  /** Only of what other nodes send it: head still reaches it. */
  dropFromNodes(node: string, which = ''): () => void {
    return this.drop(node, `ip saddr 10.88.0.1-10.88.0.253 iif eth0 ${which}`);
  }

  /** Holds what a node sends, or what it receives, to a rate. Returns how to lift this. */
  limitRate(node: string, { incoming = false, rate = '20mbit', burst = '32kb' } = {}): () => void {
    const [host, device] = incoming ? ['head', `to-${node}`] : [node, 'eth0'];
    const queue = ['dev', device, 'root'];
    this.asRoot(
      host,
      'tc',
      'qdisc',
      'add',
      ...queue,
      'tbf',
      'rate',
      rate,
      'burst',
      burst,
      'latency',
      '400ms',
    );
    return () => void this.asRoot(host, 'tc', 'qdisc', 'delete', ...queue);
  }

  /** The pids, as the test sees them, of this cluster's processes whose command line matches. */
  processes(pattern: RegExp, host?: string): number[] {
    const place = host && this.asRoot(host, 'readlink', '/proc/self/ns/uts').trim();
    return [this.home, this.homeOf('bob')]
      .flatMap((home) => processesWith(`HOME=${home}`))
      .filter((pid) => {
        try {
          const isThere =
            !place ||
            execFileSync('readlink', [`/proc/${pid}/ns/uts`], { encoding: 'utf8' }).trim() === place;
          return isThere && pattern.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' '));
        } catch {
          return false;
        }
      });
  }

  descriptorsOf(pid: number): string[] {
    return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
      try {
        return readlinkSync(`/proc/${pid}/fd/${fd}`);
      } catch {
        return [];
      }
    });
  }

  /** To the one process on that host that rankwatch runs as this subcommand. */
  signal(host: string, subcommand: string, signal: NodeJS.Signals): void {
    const found = this.processes(new RegExp(`^\\S*node (--\\S+ )?\\S*rankwatch\\.js ${subcommand}\\b`), host);
    if (found.length !== 1) throw new Error(`${found.length} processes on ${host} run ${subcommand}`);
    process.kill(found[0]!, signal);
  }

  /** The folders of runs and jobs that are in any host's /dev/shm. */
  leftFolders(): string[] {
    const find = ['find', '/dev/shm', '-name', 'run-*', '-o', '-name', 'job-*'];
    return ['head', ...nodes].flatMap((host) =>
      this.asRoot(host, ...find)
        .split('\n')
        .filter(Boolean),
    );
  }

  /** Into a new folder, since another test on this cluster may be running the same program. */
  compile(mpi: Mpi, file: string, flags: string[] = []): string {
    const folder = mkdtempSync(join(this.home, 'build-'));
    chmodSync(folder, 0o755);
    return compileCase(mpi, file, folder, flags);
  }

  write(name: string, text: string): string {
    mkdirSync(dirname(join(this.home, name)), { recursive: true });
    writeFileSync(join(this.home, name), text);
    chmodSync(join(this.home, name), 0o755);
    return join(this.home, name);
  }

  read(name: string): string {
    return readFileSync(join(this.home, name), 'utf8');
  }

  /** Its first process ends with its stdin, and the kernel then ends all the others. */
  async close(): Promise<void> {
    this.#bed.child.stdin!.end();
    await this.#bed.exited;
    rmSync(this.home, { recursive: true, force: true });
  }

  get #env(): NodeJS.ProcessEnv {
    const place = { HOME: this.home, TMPDIR: '/run/bed/scratch', SLURM_CONF: '/run/bed/slurm.conf' };
    return { PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`, ...place, ...pinned };
  }

  #enter(host: string): string[] {
    const pid = readFileSync(`/proc/${this.#init}/root/run/bed/${host}.pid`, 'utf8').trim();
    return ['nsenter', '-t', String(this.#init), '-p', '-m', 'nsenter', '-t', pid, '-n', '-u', '-i', '-m'];
  }
}
