import {
  benchCommand,
  benchmarkNames,
  benchmarks,
  engines,
  formatCommand,
  transportChoices,
  type BenchSpec,
  type TransportChoice,
} from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Icon } from '../ui/icon.tsx';
import { Notice } from '../ui/notice.tsx';
import { draftOf, readDraft, type Draft } from './draft.ts';
import { Choice, Hosts, Switch, Text, type Editing } from './fields.tsx';
import { useLaunch } from './use-launch.ts';
import './launch.css';

const ENGINES: Record<BenchSpec['engine'], string> = { core: 'Transport core', mpi: 'The host’s MPI' };
const TRANSPORTS: Record<TransportChoice, string> = {
  'shm+tcp': 'shm inside, tcp across',
  'shm+ofi': 'shm inside, ofi across',
  shm: 'shm only',
  tcp: 'tcp only',
  ofi: 'ofi (libfabric) only',
};

export function LaunchForm({ start, hosts }: { start: BenchSpec; hosts: string[] }): ReactNode {
  const [draft, setDraft] = useState(() => draftOf(start));
  const { launch, isLaunching, problem: refusal } = useLaunch();
  const { spec, problem } = readDraft(draft);
  const change = (changes: Partial<Draft>): void => setDraft({ ...draft, ...changes });
  const editing = { draft, change };
  const { about, defaultSizes } = benchmarks[draft.benchmark];
  return (
    <form
      className="panel launch-form"
      aria-label="Launch a benchmark"
      onSubmit={(event) => {
        event.preventDefault();
        if (spec) launch(() => spec);
      }}
    >
      <div className="launch-row">
        <Choice
          label="Benchmark"
          value={draft.benchmark}
          values={benchmarkNames}
          onChange={(benchmark) => change({ benchmark })}
        />
        <Text {...editing} field="sizes" label="Sizes" usual={defaultSizes ?? ''} />
        <Text {...editing} field="np" label="Ranks" usual={String(Math.max(2, draft.hosts.length))} />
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
      <Hosts {...editing} hosts={hosts} />
      <Switch {...editing} field="validate" label="Check every byte" />
      <MoreOptions {...editing} />
      {spec && <CopyableCommand command={formatCommand(benchCommand(spec))} />}
      {(problem ?? refusal) && (
        <Notice hue={problem ? 'amber' : 'red'} role="alert">
          {problem ? `Cannot launch this: ${problem}.` : refusal}
        </Notice>
      )}
      <button type="submit" className="button solid" disabled={!spec || isLaunching}>
        <Icon name="play" />
        {isLaunching ? 'Checking the hosts' : 'Launch'}
      </button>
    </form>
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
      </div>
    </details>
  );
}
