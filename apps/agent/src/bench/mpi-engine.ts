import { optionWords, placeRanks, transportsOf, type BenchSpec } from '@rankwatch/core';
import { commonWords, isOversubscribed, type Engine } from './engine.ts';
import { buildMpiProgram } from './mpi-build.ts';
import { mpiEnvironment, type Caller } from './mpi-environment.ts';
import { launcherForHosts, launcherForOneHost } from './mpi-launcher.ts';
import { isOverSockets, mpiSettings, openMpiVersion } from './mpi-settings.ts';
import { findDevice } from './transport-engine.ts';

/** What a rank needs of its host's environment, and Open MPI does not pass on. */
const FOR_RANKS = /^(LD_LIBRARY_PATH$|(UCX|FI|PSM[23])_)/;

/**
 * Runs the same benchmarks on the site's MPI: `RANKWATCH_MPICC` or `mpicc`, and the launcher that goes with it. The first host
 * runs that launcher. Each host builds the program for itself, and chooses its own ranks' processors and device.
 */
export function createMpiEngine(nativeFolder: string, caller: Caller | undefined): Engine {
  return async (run, asked, hostRanks) => {
    const { forTools, asked: own } = await mpiEnvironment(asked, caller);
    const environment = { ...process.env, ...forTools };
    const mpi = await buildMpiProgram(nativeFolder, environment);
    // So both engines take the same interface, and a host that lacks the one named is refused.
    const device =
      isOverSockets(transportsOf(asked).between, asked.provider) && asked.hosts.length > 1
        ? await findDevice(nativeFolder, run, onSockets(asked), hostRanks.host)
        : asked.device;
    const spec = { ...asked, device };
    const held = mpiSettings(mpi.version, spec);
    const isOverridden = Object.entries(own).some(
      ([name, value]) => name in held.settings && held.settings[name] !== value,
    );
    const routes = isOverridden ? [] : held.routes;
    const yields = isOversubscribed(hostRanks) || spec.shareHosts;
    const settings = {
      ...held.settings,
      ...(openMpiVersion(mpi.version) !== undefined && {
        OMPI_MCA_mpi_yield_when_idle: String(Number(yields)),
      }),
      ...own,
    };
    const words = [mpi.program, ...commonWords(spec, hostRanks, device)];
    const forLauncher = { ...forTools, ...settings };
    if (spec.hosts.length <= 1)
      return {
        commands: [{ rank: null, ...launcherForOneHost(mpi, spec.np, { words, settings: forLauncher }) }],
        routes,
      };

    const { firstRank, rankCount } = hostRanks;
    const rank = {
      words: [...words, ...optionWords({ '--first-rank': firstRank, '--rank-count': rankCount })],
      settings: {
        ...Object.fromEntries(Object.entries(environment).filter(([name]) => FOR_RANKS.test(name))),
        ...settings,
      },
    };
    const launch = {
      run,
      placement: placeRanks(spec.np, spec.hosts),
      rsh: caller?.rsh,
      settings: forLauncher,
    };
    const launcher = firstRank === 0 ? launcherForHosts(mpi, launch) : undefined;
    return { commands: [], routes, launched: { rank, launcher } };
  };
}

/** libfabric's tcp provider takes an interface too, and the library may have a libfabric of its own. */
const onSockets = (spec: BenchSpec): BenchSpec => ({ ...spec, transport: 'tcp', provider: null });
