import {
  benchCommand,
  benchmarkNames,
  benchmarks,
  engines,
  completeJob,
  completeSpec,
  transportChoices,
  type BenchSpec,
  type FleetHost,
  type SlurmOptions,
  type TransportChoice,
} from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { draftOf, requestOf, type Draft } from './draft.ts';
import { Choice, Switch, Text, type Editing } from './fields.tsx';
import { launchableJob, LaunchForm, type Launchable } from './launch-form.tsx';
import { PlaceFields } from './place-fields.tsx';
import { placeOf, slurmOf, type Place } from './place.ts';

const ENGINES: Record<BenchSpec['engine'], string> = { core: 'Transport core', mpi: 'The host’s MPI' };
const TRANSPORTS: Record<TransportChoice, string> = {
  'shm+tcp': 'shm inside, tcp across',
  'shm+ofi': 'shm inside, ofi across',
  shm: 'shm only',
  tcp: 'tcp only',
  ofi: 'ofi (libfabric) only',
};

function read(draft: Draft, place: Place): Launchable {
  if (place.isSlurm)
    return launchableJob(
      completeJob({ benchmark: requestOf({ ...draft, hosts: [] }), slurm: slurmOf(place) }),
    );
  const spec = completeSpec(requestOf(draft));
  return { command: benchCommand(spec), send: (api) => api.bench.launch.mutate(spec) };
}

interface BenchFormProps {
  start: BenchSpec;
  slurm: SlurmOptions | null | undefined;
  agents: FleetHost[];
}

export function BenchForm({ start, slurm, agents }: BenchFormProps): ReactNode {
  const [draft, setDraft] = useState(() => draftOf(start));
  const [place, setPlace] = useState(() => placeOf(slurm));
  const change = (changes: Partial<Draft>): void => setDraft({ ...draft, ...changes });
  const editing = { draft, change };
  const { about, defaultSizes } = benchmarks[draft.benchmark];
  return (
    <LaunchForm label="Launch a benchmark" read={() => read(draft, place)}>
      <div className="launch-row">
        <Choice
          label="Benchmark"
          value={draft.benchmark}
          values={benchmarkNames}
          onChange={(benchmark) => change({ benchmark })}
        />
        <Text {...editing} field="sizes" label="Sizes" usual={defaultSizes ?? ''} />
        <Text
          {...editing}
          field="np"
          label="Ranks"
          usual={place.isSlurm ? 'one a node' : String(Math.max(2, draft.hosts.length))}
        />
        <Text {...editing} field="maxLatency" label="Latency at most" usual="such as 3us" />
        <Text {...editing} field="minBandwidth" label="Bandwidth at least" usual="such as 11GB/s" />
      </div>
      <p className="faint small">Measures {about}.</p>
      <div className="launch-row">
        <Choice
          label="Engine"
          value={draft.engine}
          values={engines}
          nameOf={(engine) => ENGINES[engine]}
          onChange={(engine) => change({ engine })}
        />
        <Choice
          label="Transport"
          value={draft.transport}
          values={transportChoices}
          nameOf={(choice) => TRANSPORTS[choice]}
          onChange={(transport) => change({ transport })}
        />
        <Text {...editing} field="device" label="Device" usual="the first that works" />
        <Text {...editing} field="provider" label="Provider" usual="libfabric’s choice" />
      </div>
      <PlaceFields
        agents={agents}
        hosts={draft.hosts}
        place={place}
        hasTasks={false}
        onHosts={(hosts) => change({ hosts })}
        onPlace={setPlace}
      />
      <Switch {...editing} field="validate" label="Check every byte" />
      <MoreOptions {...editing} />
    </LaunchForm>
  );
}

function MoreOptions(editing: Editing): ReactNode {
  return (
    <details>
      <summary>More options</summary>
      <div className="launch-row">
        <Text {...editing} field="iterations" label="Iterations" usual="as in OSU" />
        <Text {...editing} field="warmup" label="Warm-up" usual="as in OSU" />
        <Text {...editing} field="window" label="Window" usual="64" />
        <Text {...editing} field="eagerLimit" label="Eager limit" usual="the transport’s" />
        <Text {...editing} field="rendezvousAbove" label="Rendezvous above" usual="the transport’s" />
        <Text
          {...editing}
          field="timeout"
          label="Timeout"
          usual={editing.draft.benchmark === 'pairs' ? '10s' : '2m'}
        />
        <Text {...editing} field="stallAfter" label="Stall after" usual="30s" />
      </div>
      <div className="launch-row">
        <Switch {...editing} field="pin" label="Pin the ranks" />
        <Switch {...editing} field="singleCopy" label="Single copy" />
        <Switch {...editing} field="preconnect" label="Connect up front" />
        <Switch {...editing} field="threadSafe" label="Thread-safe mode" />
        <Switch {...editing} field="shareHosts" label="Share busy hosts" />
      </div>
    </details>
  );
}
