/** The environment in which a host finds its MPI, builds with it and starts it. */
import { inInstallation, type BenchSpec } from '@rankwatch/core';
import { outputOf } from '../host/tools.ts';
import { settingsOf } from './engine.ts';

const MODULES_TIMEOUT_MS = 60_000;

/** What chooses an MPI and sets it up, and the allocation that its launcher may use. */
const OF_CALLER =
  /^((LD_LIBRARY_|LIBRARY_|C)?PATH$|XDG_CACHE_HOME$|RANKWATCH_MPI|PMIX_MCA_|(OMPI|OPAL|PRTE|HYDRA|MPICH|MPIR_CVAR|I_MPI|MV2|UCX|FI|PSM[23]|SLURM)_)/;

/** The `bench` command that has started an agent. A login through ssh has none of the modules that its user has loaded. */
export interface Caller {
  settings: Record<string, string>;
  rsh?: string[] | undefined;
}

export function callerSettings(): Caller['settings'] {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value = '']) =>
      OF_CALLER.test(name) ? [[name, value]] : [],
    ),
  );
}

/** As settings that take out those of this process whose names match. */
export function without(names: RegExp, environment = process.env): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.keys(environment).flatMap((name) => (names.test(name) ? [[name, undefined]] : [])),
  );
}

export interface MpiEnvironment {
  /** What the tools and the launcher have besides the agent's own. */
  forTools: NodeJS.ProcessEnv;
  /** What the spec asks for, which overrides all else. */
  asked: NodeJS.ProcessEnv;
}

export async function mpiEnvironment(spec: BenchSpec, caller: Caller | undefined): Promise<MpiEnvironment> {
  // An agent that srun has started would otherwise describe its own step to the launcher, and not the job.
  const inherited = caller && { ...without(/^SLURM_/), ...caller.settings };
  const settings = settingsOf(spec);
  const installed =
    spec.mpi === null ? {} : await readInstallation(spec.mpi, { ...process.env, ...inherited, ...settings });
  // An installation has added to the paths that were asked for.
  const asked = Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [
      name,
      name.endsWith('PATH') ? (installed[name] ?? value) : value,
    ]),
  );
  return { forTools: { ...inherited, ...settings, ...installed }, asked };
}

/** What the installation changes in `env`. */
async function readInstallation(installation: string, env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  // A login shell may greet before the first NUL.
  const [shell = '', ...words] = inInstallation(['sh', '-c', String.raw`printf '\0'; env -0`], installation);
  const listed = (await outputOf(shell, words, { timeoutMs: MODULES_TIMEOUT_MS, env })).split('\0').slice(1);
  const changed = listed.flatMap((setting) => {
    const [, name, value] = /^([A-Za-z]\w*)=(.*)$/s.exec(setting) ?? [];
    return name === undefined || env[name] === value ? [] : [[name, value] as const];
  });
  return { ...without(/^RANKWATCH_MPI(CC|RUN)$/, env), ...Object.fromEntries(changed) };
}
