import {
  formatCount,
  formatRate,
  isPortUp,
  mayLaunch,
  printable,
  type FleetHost,
  type Port,
} from '@rankwatch/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { isFromBoot, lookOf, risenErrors } from './host-health.ts';

export function HostRow({ host }: { host: FleetHost }): ReactNode {
  const { name, connected, since, version, inventory, differences } = host;
  const capabilities = [
    host.hasSiteAgent && 'site agent',
    host.allowsCommands && 'commands',
    host.hasSlurm && 'Slurm',
  ].filter(Boolean);
  return (
    <tr data-away={!connected}>
      <th scope="row">
        {printable(name)}
        <p className="faint">{[`v${printable(version)}`, ...capabilities].join(' · ')}</p>
      </th>
      <td>
        <Badge look={lookOf(host)} />
        <p className="faint">
          {connected ? 'connected since' : 'last heard'} <Timestamp at={since} />
        </p>
        {!connected && <Forget name={name} />}
      </td>
      {inventory ? (
        <>
          <td className="figures">
            {formatCount(inventory.cores)} cores
            <p className="faint">{formatCount(inventory.memoryBytes / 2 ** 30)} GiB</p>
          </td>
          <td>
            {printable(inventory.mpiLibraries.join(', ')) || <span className="faint">no MPI</span>}
            <p className="faint">
              {inventory.providers
                ? `libfabric: ${printable(inventory.providers.join(', ')) || 'no provider'}`
                : 'no libfabric'}
            </p>
          </td>
          <td>
            {inventory.ports.map((port) => (
              <PortLine key={port.name} port={port} />
            ))}
            {inventory.ports.length === 0 && <span className="faint">only loopback</span>}
          </td>
        </>
      ) : (
        <td colSpan={3} className="faint">
          It has not told of its host yet.
        </td>
      )}
      <td>
        {differences.map(({ trait, value, usual }) => (
          <p key={trait}>
            <strong>{printable(trait)}:</strong> {printable(value)}
            <span className="faint fleet-usual">
              {usual === null ? 'the hosts disagree' : `most have ${printable(usual)}`}
            </span>
          </p>
        ))}
      </td>
    </tr>
  );
}

function PortLine({ port }: { port: Port }): ReactNode {
  const errors = risenErrors(port);
  const counted = Object.keys(port.errors).join(', ');
  const facts = [
    port.kind === 'rdma' && 'RDMA',
    printable(port.state),
    port.rateMbps && formatRate(port.rateMbps),
    port.mtu && `MTU ${port.mtu}`,
  ];
  return (
    <p className={isPortUp(port) ? 'figures' : 'figures faint'}>
      <code>{printable(port.name)}</code> {facts.filter(Boolean).join(' · ')}
      {errors.length === 0 && (
        <span className="faint" title={counted}>
          {counted ? ' · no errors' : ' · errors not observable'}
        </span>
      )}
      {errors.map(([counter, count]) => (
        <span key={counter} className="fleet-errors" data-hue={isFromBoot(counter, count) ? 'grey' : 'amber'}>
          {printable(counter)} {formatCount(count)}
        </span>
      ))}
    </p>
  );
}

function Forget({ name }: { name: string }): ReactNode {
  const { trpc, principal } = useSignedIn();
  const { mutate, error } = useMutation(trpc.fleet.forget.mutationOptions());
  if (!mayLaunch(principal)) return null;
  const forget = (): void => mutate({ name });
  return (
    <>
      <button type="button" className="button" title="It appears again if its agent returns" onClick={forget}>
        Forget
      </button>
      {error && <p role="alert">{problemOf(error)}</p>}
    </>
  );
}
