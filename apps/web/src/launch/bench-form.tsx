import {
  benchCommand,
  benchmarkNames,
  benchmarks,
  engines,
  completeLaunch,
  completeSpec,
  transportChoices,
  type BenchSpec,
  type FleetHost,
  type SlurmOptions,
  type TransportChoice,
} from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { draftOf, requestOf, withEngine, type Draft } from './draft.ts';
import { Choice, Switch, Text, type Editing } from './fields.tsx';
import { prepareLaunch, LaunchForm, type PreparedLaunch } from './launch-form.tsx';
import { TargetFields } from './target-fields.tsx';
import { targetOf, slurmOf, type LaunchTarget } from './launch-target.ts';

const ENGINES: Record<BenchSpec['engine'], string> = { core: 'Transport core', mpi: 'The hosts’ MPI' };
const TRANSPORTS: Record<TransportChoice, string> = {
  'shm+tcp': 'shm inside, tcp across',
  'shm+ofi': 'shm inside, ofi across',
  shm: 'shm only',
  tcp: 'tcp only',
  ofi: 'ofi (libfabric) only',
  auto: 'MPI’s own choice',
};

function read(draft: Draft, target: LaunchTarget): PreparedLaunch {
  if (target.isSlurm)
    return prepareLaunch(
      completeLaunch({ benchmark: requestOf({ ...draft, hosts: [] }), slurm: slurmOf(target) }),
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
  const [target, setTarget] = useState(() => targetOf(slurm));
  const change = (changes: Partial<Draft>): void => setDraft({ ...draft, ...changes });
  const editing = { draft, change };
  const { about, defaultSizes } = benchmarks[draft.benchmark];
  return (
    <LaunchForm label="Launch a benchmark" read={() => read(draft, target)}>
      <div className="launch-row">
        <Choice
          label="Benchmark"
          value={draft.benchmark}
          values={benchmarkNames}
          onChange={(benchmark) => change({ benchmark })}
        />
        <Text {...editing} field="sizes" label="Sizes" hint={defaultSizes ?? ''} />
        <Text
          {...editing}
          field="np"
          label="Ranks"
          hint={target.isSlurm ? 'one a node' : String(Math.max(2, draft.hosts.length))}
        />
        <Text {...editing} field="maxLatency" label="Latency at most" hint="such as 3us" />
        <Text {...editing} field="minBandwidth" label="Bandwidth at least" hint="such as 11GB/s" />
      </div>
      <p className="faint small">Measures {about}.</p>
      <div className="launch-row">
        <Choice
          label="Engine"
          value={draft.engine}
          values={engines}
          nameOf={(engine) => ENGINES[engine]}
          onChange={(engine) => change(withEngine(draft, engine))}
        />
        <Choice
          label="Transport"
          value={draft.transport}
          values={transportChoices.filter((choice) => choice !== 'auto' || draft.engine === 'mpi')}
          nameOf={(choice) => TRANSPORTS[choice]}
          onChange={(transport) => change({ transport })}
        />
        <Text {...editing} field="mpi" label="Installation" hint="the one on the PATH" />
        <Text {...editing} field="device" label="Device" hint="the first that works" />
        <Text {...editing} field="provider" label="Provider" hint="libfabric’s choice" />
      </div>
      <TargetFields
        agents={agents}
        hosts={draft.hosts}
        target={target}
        hasTasks={false}
        onHosts={(hosts) => change({ hosts })}
        onTarget={setTarget}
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
        <Text {...editing} field="iterations" label="Iterations" hint="as in OSU" />
        <Text {...editing} field="warmup" label="Warm-up" hint="as in OSU" />
        <Text {...editing} field="window" label="Window" hint="64" />
        <Text {...editing} field="eagerLimit" label="Eager limit" hint="the transport’s" />
        <Text {...editing} field="rendezvousAbove" label="Rendezvous above" hint="the transport’s" />
        <Text
          {...editing}
          field="timeout"
          label="Timeout"
          hint={editing.draft.benchmark === 'pairs' ? '10s' : '2m'}
        />
        <Text {...editing} field="stallAfter" label="Stall after" hint="30s" />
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
