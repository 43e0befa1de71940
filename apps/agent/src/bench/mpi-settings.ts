/** Makes an MPI library use one transport and no other, so that it fails instead of falling back. */
import { RankwatchError, transportsOf, type BenchSpec, type Route } from '@rankwatch/core';

export interface MpiSettings {
  launcherWords: string[];
  settings: NodeJS.ProcessEnv;
  routes: Route[];
}

/** `version` is what the launcher says to `--version`. */
export function mpiSettings(version: string, spec: BenchSpec, yields: boolean): MpiSettings {
  const route = routeFor(spec);
  const openMpi = /\(Open(?: MPI|RTE)\) (\d+)/.exec(version);
  if (openMpi) {
    const launcherWords = ['--bind-to', 'none', '--oversubscribe'];
    const settings = {
      ...forOpenMpi(route, Number(openMpi[1])),
      OMPI_MCA_mpi_yield_when_idle: String(Number(yields)),
    };
    return { launcherWords, settings, routes: [route] };
  }
  if (version.includes('HYDRA'))
    return { launcherWords: [], settings: forMpich(route, version), routes: [route] };
  if (spec.transport === 'shm+tcp') return { launcherWords: [], settings: {}, routes: [] };
  throw new RankwatchError(
    'unavailable',
    'only Open MPI and MPICH can be held to one transport; name none, and this library chooses by its own settings',
  );
}

function routeFor(spec: BenchSpec): Route {
  const { inside, between } = transportsOf(spec);
  const transport = between ?? inside;
  const { provider } = spec;
  if (transport === 'ofi' && provider === null) {
    throw new RankwatchError('usage', 'name a provider: an MPI library does not tell which one it chose');
  }
  const usesSockets = transport === 'tcp' || /^tcp(;|$)/.test(provider ?? '');
  if (spec.device !== null && !usesSockets) {
    throw new RankwatchError(
      'usage',
      `an MPI library can be held to a device only over tcp, not over ${provider}`,
    );
  }
  const device = usesSockets
    ? (spec.device ?? (between ? null : 'lo'))
    : transport === 'shm'
      ? 'memory'
      : null;
  return { transport, device, provider, peers: null, singleCopyPeers: null };
}

function forOpenMpi({ transport, device, provider }: Route, major: number): NodeJS.ProcessEnv {
  if (transport === 'shm')
    return { OMPI_MCA_pml: 'ob1', OMPI_MCA_btl: major >= 5 ? 'self,sm' : 'self,vader' };
  if (transport === 'tcp') {
    return {
      OMPI_MCA_pml: 'ob1',
      OMPI_MCA_btl: 'self,tcp',
      OMPI_MCA_btl_tcp_if_include: device ?? undefined,
    };
  }
  return {
    OMPI_MCA_pml: 'cm',
    OMPI_MCA_mtl: 'ofi',
    OMPI_MCA_btl: 'self',
    // Version 4 compares the whole name, and in libfabric 1 these two are layered under rxm.
    OMPI_MCA_mtl_ofi_provider_include: /^(tcp|verbs)$/.test(provider ?? '')
      ? `${provider};ofi_rxm,${provider}`
      : (provider ?? undefined),
    FI_PROVIDER: provider ?? undefined,
    FI_TCP_IFACE: device ?? undefined,
  };
}

/** MPICH may be built on UCX or on libfabric, and each ignores the other's settings. */
function forMpich({ transport, device, provider }: Route, version: string): NodeJS.ProcessEnv {
  if (transport === 'shm') return { MPIR_CVAR_NOLOCAL: '0', UCX_TLS: 'self,sm' };
  const sockets = { MPIR_CVAR_NOLOCAL: '1', FI_TCP_IFACE: device ?? undefined };
  if (transport === 'tcp')
    return { ...sockets, UCX_TLS: 'self,tcp', UCX_NET_DEVICES: device ?? undefined, FI_PROVIDER: 'tcp' };
  if (/--with-device=(?!\S*ofi)/.test(version))
    throw new RankwatchError('unavailable', 'this MPICH was built without libfabric');
  return { ...sockets, MPIR_CVAR_CH4_NETMOD: 'ofi', FI_PROVIDER: provider ?? undefined };
}
