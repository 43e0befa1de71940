/** Finds the ranks that `attach` is asked for. */
import { groupBy, type JobQuery } from '@rankwatch/core';
import { listProcFolder, readProcFile } from '../host/proc.ts';
import { descendantsOf, type ProcessId } from '../host/processes.ts';
import { chooseRank, hydraLaunchOf, readLaunched, type Launched } from '../ranks/launched.ts';

/** What the worlds of one launch share. Open MPI 4 numbers them in the low 16 bits, and the others after an `@`. */
function launchOf(world: string): string {
  const [launcher, name = ''] = world.split(' ');
  // Intel's launcher shows its UUID only to its ranks, but begins it with its own pid.
  if (launcher === 'hydra' && /^[\da-f]{8}(-[\da-f]{4}){3}-/.test(name))
    return `intel ${Buffer.from(name.slice(0, 8), 'hex').readUInt32LE()}`;
  const isNumbered = launcher === 'pmix' && /^\d+$/.test(name);
  return `${launcher} ${isNumbered ? Math.floor(Number(name) / 65_536) : name.replace(/@\d+$/, '')}`;
}

/** Those of a launcher, a script or a rank. */
export function launchesOf(root: ProcessId): string[] {
  const own = readLaunched(root.pid);
  if (own && chooseRank([own])?.hasMpi) return [launchOf(own.world)];
  const worlds = [root, ...descendantsOf(root)].flatMap(({ pid }) => {
    // A launcher whose ranks are all on other hosts has only its commands to them.
    const daemon = /ess_base_(?:jobid|nspace)[\0 ]+"?([^\0 "]+)/.exec(readProcFile(`${pid}/cmdline`) ?? '');
    const intel = readProcFile(`${pid}/comm`)?.startsWith('mpiexec') && `intel ${pid}`;
    return [readLaunched(pid)?.world, hydraLaunchOf(pid), daemon && `pmix ${daemon[1]}`, intel];
  });
  return [...new Set(worlds.flatMap((world) => (world ? launchOf(world) : [])))];
}

export function findRanks({ launches, slurm }: JobQuery): (Launched & { hasMpi: boolean })[] {
  const isWanted = ({ world, environment: { SLURM_JOB_ID, SLURM_STEP_ID = 'batch' } }: Launched): boolean =>
    slurm
      ? SLURM_JOB_ID === slurm.job && (slurm.step ?? SLURM_STEP_ID) === SLURM_STEP_ID
      : launches.includes(launchOf(world));
  const others = (listProcFolder('') ?? []).filter((pid) => pid !== process.pid);
  const wanted = others.flatMap((pid) => readLaunched(pid) ?? []).filter(isWanted);
  return [...groupBy(wanted, ({ world, rank }) => `${world} ${rank}`).values()].flatMap(
    (alike) => chooseRank(alike) ?? [],
  );
}
