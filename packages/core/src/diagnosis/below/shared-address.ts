/** Words for an IP that several hosts have, and how to keep MPI off it. */
import { groupBy } from '../../collections/memo.ts';
import { formatHostlist } from '../../formats/hostlist.ts';
import { formatCommand, truncate } from '../../formats/text.ts';
import type { RankDetail } from '../../model/detail.ts';
import { splitAddress } from '../../model/fabric.ts';
import type { HostState } from '../../state/step-state.ts';
import type { Observation } from '../observation.ts';

const MAX_INTERFACES = 4;
/** Setting the list replaces Open MPI's own, which keeps it off loopback. */
const EXCLUDED_BY_DEFAULT = 'lo';

export interface SharedAddress {
  ip: string;
  /** What the hosts call the interface that has it. None where their agents have not said. */
  interfaces: string[];
  /** `docker0 of n[1-2]`. */
  owners: string;
}

export function sharedAddressOf({ peers }: Observation, address: string): SharedAddress {
  const ip = splitAddress(address)?.ip ?? address;
  const nameOn = ({ machine }: HostState) => machine?.interfaces.find((each) => each.ip === ip)?.name;
  const groups = [...groupBy(peers.hostsWith(address), nameOn)]
    .toSorted(([a = ''], [b = '']) => a.localeCompare(b))
    .slice(0, MAX_INTERFACES);
  const owners = groups.map(([name, hosts]) => {
    const list = truncate(formatHostlist(hosts.map((host) => host.name)), 100);
    return name === undefined ? list : `${name} of ${list}`;
  });
  return { ip, interfaces: groups.flatMap(([name]) => name ?? []), owners: owners.join(' and ') };
}

/** `detail` is of a rank that dialled the address. */
export function adviseExclusion({ ip, interfaces }: SharedAddress, detail: RankDetail | undefined): string {
  const what = interfaces.join(' and ') || `the interface that has ${ip}`;
  const otherwise = 'If MPI needs that interface, give each host its own address on it.';
  return `Keep MPI off ${what}: ${settingFor(interfaces.length > 0 ? interfaces : [`${ip}/32`], detail)}. ${otherwise}`;
}

function settingFor(excluded: string[], detail: RankDetail | undefined): string {
  const hasQueue = (start: string) => detail?.queues?.some(({ name }) => name.startsWith(start));
  const isOnBtl = detail?.connections?.some((event) => event.detail.startsWith('btl.tcp'));
  if (!isOnBtl && hasQueue('UCX')) return 'list only the other interfaces in `UCX_NET_DEVICES`';
  if (!isOnBtl && hasQueue('libfabric')) return 'name another interface in `FI_TCP_IFACE`';
  if (!isOnBtl && !detail?.library.includes('Open MPI'))
    return 'name another in `btl_tcp_if_include`, `UCX_NET_DEVICES` or `FI_TCP_IFACE`, whichever the library reads';

  const valueOf = (name: string) =>
    detail?.settings.find((each) => each.startsWith(`OMPI_MCA_${name}=`))?.replace(/^[^=]*=/, '');
  // Open MPI refuses the two lists together.
  const included = valueOf('btl_tcp_if_include');
  if (included) return `narrow \`btl_tcp_if_include\`, which is now ${included}, to the other interfaces`;
  const list = [valueOf('btl_tcp_if_exclude') || EXCLUDED_BY_DEFAULT, ...excluded].join();
  return `give mpirun \`${formatCommand(['--mca', 'btl_tcp_if_exclude', list])}\``;
}
