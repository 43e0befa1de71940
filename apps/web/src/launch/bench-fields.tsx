import { benchmarks, type LaunchAgent } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { benchmarkOf } from './draft.ts';
import { MoreOptions } from './more-options.tsx';
import { OptionField, useEditing } from './option-field.tsx';
import { TargetFields } from './target-fields.tsx';

export function BenchFields({ agents }: { agents: LaunchAgent[] }): ReactNode {
  const benchmark = benchmarkOf(useEditing().draft);
  const { about, defaultSizes } = benchmarks[benchmark];
  return (
    <>
      <div className="launch-row">
        <OptionField name="benchmark" />
        <OptionField name="sizes" hint={defaultSizes ?? ''} />
        <OptionField name="np" hint="one a host, at least 2" />
        <OptionField name="maxLatencyUs" hint="such as 3us" />
        <OptionField name="minBandwidthMBps" hint="such as 11GB/s" />
      </div>
      <p className="faint small">Measures {about}.</p>
      <div className="launch-row">
        <OptionField name="engine" />
        <OptionField name="transport" />
        <OptionField name="mpi" hint="the one on the PATH" />
        <OptionField name="device" hint="the first that works" />
        <OptionField name="provider" hint="libfabric’s choice" />
      </div>
      <TargetFields agents={agents} />
      <div className="launch-switches">
        <OptionField name="validate" />
        <OptionField name="comparesEngines" />
      </div>
      <MoreOptions
        hints={{
          iterations: 'as in OSU',
          warmup: 'as in OSU',
          window: '64',
          computeMs: 'between iterations',
          sleepMs: 'between iterations',
          eagerLimit: 'the transport’s',
          rendezvousAbove: 'the transport’s',
          timeoutMs: benchmark === 'pairs' ? '10s' : '2m',
          stallAfterMs: '30s',
          environment: 'NAME=value',
          drill: '',
          drillAbove: '8K',
          name: 'the benchmark’s',
          abortOn: '',
          tasks: 'the default',
          pin: '',
          singleCopy: '',
          preconnect: '',
          threadSafe: '',
          shareHosts: '',
        }}
      />
    </>
  );
}
