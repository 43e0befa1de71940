/** Makes an MPI library use one transport and no other, so that it fails instead of falling back. */
import { RankwatchError, transportsOf, type BenchSpec, type Route } from '@rankwatch/core';

export interface MpiSettings {
  settings: NodeJS.ProcessEnv;
  routes: Route[];
}

/** Its major version, or nothing for another library. `version` is what the launcher says to `--version`. */
export function openMpiVersion(version: string): number | undefined {
  const major = /\(Open(?: MPI|RTE)\) (\d+)/.exec(version)?.[1];
  return major === undefined ? undefined : Number(major);
}

export function mpiSettings(version: string, spec: BenchSpec): MpiSettings {
  const { inside, between } = transportsOf(spec);
  if (inside === 'auto') return { settings: {}, routes: [] };
  const route = routeFor(between ?? inside, spec);
  const usesMemory = inside === 'shm';
  const routes =
    usesMemory && between ? [routeFor(inside, { ...spec, device: null, provider: null }), route] : [route];
  const major = openMpiVersion(version);
  if (major !== undefined) {
    // Its libfabric layer carries all messages or none, and the provider may then use shared memory or not.
    return {
      settings: forOpenMpi(route, usesMemory, major),
      routes: route.transport === 'ofi' ? [route] : routes,
    };
  }
  if (version.includes('HYDRA')) return { settings: forMpich(route, usesMemory, version), routes };
  if (spec.transport === 'shm+tcp' && !between) return { settings: {}, routes: [] };
  throw new RankwatchError(
    'unavailable',
    'only Open MPI and MPICH can be held to one transport; choose the transport auto, and this library chooses by its own settings',
  );
}

function routeFor(transport: string, { device, provider, hosts }: BenchSpec): Route {
  if (transport === 'ofi' && provider === null) {
    throw new RankwatchError('usage', 'name a provider: an MPI library does not tell which one it chose');
  }
  const usesSockets = isOverSockets(transport, provider);
  if (device !== null && !usesSockets) {
    throw new RankwatchError(
      'usage',
      `an MPI library can be held to a device only over tcp, not over ${provider}`,
    );
  }
  const usual = usesSockets && hosts.length <= 1 ? 'lo' : transport === 'shm' ? 'memory' : null;
  return { transport, device: device ?? usual, provider, peers: null, singleCopyPeers: null };
}

export function isOverSockets(transport: string | null, provider: string | null): boolean {
  return transport === 'tcp' || /^tcp(;|$)/.test(provider ?? '');
}

function forOpenMpi(
  { transport, device, provider }: Route,
  usesMemory: boolean,
  major: number,
): NodeJS.ProcessEnv {
  const inside = !usesMemory ? 'self' : major >= 5 ? 'self,sm' : 'self,vader';
  if (transport === 'shm') return { OMPI_MCA_pml: 'ob1', OMPI_MCA_btl: inside };
  if (transport === 'tcp') {
    return {
      OMPI_MCA_pml: 'ob1',
      OMPI_MCA_btl: `${inside},tcp`,
      OMPI_MCA_btl_tcp_if_include: device ?? undefined,
      // It refuses to have both.
      OMPI_MCA_btl_tcp_if_exclude: undefined,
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
function forMpich(
  { transport, device, provider }: Route,
  usesMemory: boolean,
  version: string,
): NodeJS.ProcessEnv {
  if (transport === 'shm') return { MPIR_CVAR_NOLOCAL: '0', UCX_TLS: 'self,sm' };
  const sockets = { MPIR_CVAR_NOLOCAL: usesMemory ? '0' : '1', FI_TCP_IFACE: device ?? undefined };
  if (transport === 'tcp')
    return {
      ...sockets,
      UCX_TLS: usesMemory ? 'self,sm,tcp' : 'self,tcp',
      UCX_NET_DEVICES: device ?? undefined,
      FI_PROVIDER: 'tcp',
    };
  if (/--with-device=(?!\S*ofi)/.test(version))
    throw new RankwatchError('unavailable', 'this MPICH was built without libfabric');
  return { ...sockets, MPIR_CVAR_CH4_NETMOD: 'ofi', FI_PROVIDER: provider ?? undefined };
}
